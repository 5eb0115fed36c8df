import { decodeAs, type Awaitable } from '@brine/core';
import type * as z from 'zod/mini';

export const KIB = 1024;
export const MIB = 1024 * KIB;

/** No message is larger than this. */
export const MAX_MESSAGE_BYTES = 64 * MIB;

/** A message that gets no answer. */
export interface Notice<Body> {
  readonly name: string;
  readonly body: z.ZodMiniType<Body>;
  /** The most bytes that the encoded body may take. */
  readonly limit: number;
}

export interface Request<Body, Reply> extends Notice<Body> {
  readonly reply: z.ZodMiniType<Reply>;
  readonly replyLimit: number;
}

export type BodyOf<Message> = Message extends Notice<infer Body> ? Body : never;

export function notice<Body>(name: string, body: z.ZodMiniType<Body>, limit = KIB): Notice<Body> {
  return { name, body, limit };
}

export function request<Body, Reply>(
  name: string,
  [body, limit = KIB]: [schema: z.ZodMiniType<Body>, limit?: number],
  [reply, replyLimit = KIB]: [schema: z.ZodMiniType<Reply>, limit?: number],
): Request<Body, Reply> {
  return { name, body, limit, reply, replyLimit };
}

/** How one side deals with one message. `Session` is what it knows about the sender. */
export interface Route<Session> {
  readonly message: { readonly name: string; readonly limit: number; readonly replyLimit?: number };
  /** Checks the body, throwing if it is malformed, and gives the work that it asks for. */
  readonly open: (body: Uint8Array) => (session: Session) => unknown;
}

export function answer<Body, Reply, Session>(
  message: Request<Body, Reply>,
  handler: (body: Body, session: Session) => Awaitable<NoInfer<Reply>>,
): Route<Session> {
  return hear(message, handler);
}

/** `bytes` is the body as it came, for a handler that would otherwise encode it again. */
export function hear<Body, Session>(
  message: Notice<Body>,
  handler: (body: Body, session: Session, bytes: Uint8Array) => unknown,
): Route<Session> {
  return {
    message,
    open(bytes) {
      const body = decodeAs(message.body, bytes);
      return (session) => handler(body, session, bytes);
    },
  };
}

/** The closed set of messages that a connection may send at one stage of its life. */
export type Routes<Session> = ReadonlyMap<string, Route<Session>>;

export function routes<Session>(...each: Route<Session>[]): Routes<Session> {
  return new Map(each.map((route) => [route.message.name, route]));
}
