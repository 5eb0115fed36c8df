import { BrineError, decodeAs, describeError, encode, repr, type Logger } from '@brine/core';
import { MAX_HEADER_BYTES, packFrame, unpackFrame, type Frame } from './frame';
import { KIB, type Notice, type Request, type Routes } from './message';

const MAX_REASON_BYTES = 64 * KIB;
const CONGESTED_BYTES = 1024 * KIB;
const MAX_REQUESTS_IN_HAND = 8192;

/** Whatever carries whole frames to one peer, in order. */
export interface Wire {
  send(frame: Buffer): void;
  close(): void;
  /** How much waits for the peer to read. */
  unsentBytes?(): number;
  /** Resolves when nothing does. */
  drained?(): Promise<void>;
}

export class ConnectionLostError extends BrineError {}

export class OversizedMessageError extends BrineError {}

export interface Closing {
  readonly reason: string;
  /** Set when the peer sent something that the gate refused. */
  readonly isPeerAtFault: boolean;
}

interface Asked extends Pick<Frame, 'serial' | 'name'> {
  /** Undefined for a notice. */
  readonly replyLimit: number | undefined;
}

interface Awaited {
  readonly replyLimit: number;
  readonly settle: (body: Buffer) => void;
  readonly fail: (error: Error) => void;
}

/**
 * Requests and notices both ways over one wire, and the one gate for all that arrives on it. A message that is unknown,
 * out of turn, too large or malformed closes this channel and no other.
 */
export class Channel {
  readonly closed: Promise<Closing>;
  readonly #wire: Wire;
  readonly #log: Logger;
  readonly #awaited = new Map<number, Awaited>();
  readonly #awaitingClose = new Set<() => void>();
  #announceClosing: (closing: Closing) => void = () => undefined;
  #admit: (frame: Frame) => void = refuseOutOfTurn;
  #served: Iterable<[string, { readonly message: { readonly limit: number } }]> = [];
  #closing: Closing | undefined;
  #lastSerial = 0;
  #requestsInHand = 0;

  constructor(wire: Wire, log: Logger) {
    this.#wire = wire;
    this.#log = log;
    this.closed = new Promise((resolve) => (this.#announceClosing = resolve));
  }

  get isOpen(): boolean {
    return this.#closing === undefined;
  }

  /** The size of the largest frame that the gate could let in now. */
  get mostBytesExpected(): number {
    let most = MAX_REASON_BYTES;
    for (const [, { message }] of this.#served) most = Math.max(most, message.limit);
    for (const { replyLimit } of this.#awaited.values()) most = Math.max(most, replyLimit);
    return most + MAX_HEADER_BYTES;
  }

  get unsentBytes(): number {
    return this.#wire.unsentBytes?.() ?? 0;
  }

  get isCongested(): boolean {
    return this.isOpen && this.unsentBytes > CONGESTED_BYTES;
  }

  /** Resolves when the peer has taken what it was sent. Waiting for this keeps a slow reader from costing memory. */
  async drained(): Promise<void> {
    if (this.isCongested) await this.#wire.drained?.();
  }

  /** Resolves with `work`, or when the channel closes. A race with `closed` would hold memory until then. */
  async whileOpen(work: Promise<unknown>): Promise<void> {
    if (!this.isOpen) return;
    let onClose = (): void => undefined;
    const closing = new Promise<void>((resolve) => this.#awaitingClose.add((onClose = resolve)));
    await Promise.race([work, closing]).finally(() => this.#awaitingClose.delete(onClose));
  }

  /** From now on the peer may send these messages and no others. */
  serve<Session>(routes: Routes<Session>, session: Session): void {
    this.#served = routes;
    this.#admit = (frame) => {
      const route = routes.get(frame.name);
      const replyLimit = route?.message.replyLimit;
      if (!route || (frame.kind === 'request') !== (replyLimit !== undefined)) refuseOutOfTurn(frame);
      if (this.#requestsInHand >= MAX_REQUESTS_IN_HAND) throw new BrineError('too many requests await their answers');
      const work = route.open(withinLimit(frame.body, route.message.limit, frame.name));
      const { serial, name } = frame;
      // Only the handler has the message, so one whose answer takes long need not stay in memory.
      void this.#answer({ serial, name, replyLimit }, new Promise((resolve) => resolve(work(session))));
    };
  }

  request<Body, Reply>(message: Request<Body, Reply>, body: NoInfer<Body>): Promise<Reply> {
    return new Promise((resolve, reject) => {
      if (this.#closing) throw new ConnectionLostError(this.#closing.reason);
      const { name, limit, reply, replyLimit } = message;
      const bytes = withinLimit(encode(body), limit, name);
      const serial = (this.#lastSerial = (this.#lastSerial + 1) >>> 0);
      this.#awaited.set(serial, {
        replyLimit,
        settle: (answer) => resolve(decodeAs(reply, withinLimit(answer, replyLimit, name))),
        fail: reject,
      });
      this.#send({ kind: 'request', serial, name, body: bytes });
    });
  }

  /** Sends a notice, unless the channel has closed. */
  notify<Body>({ name, limit }: Notice<Body>, body: NoInfer<Body>): void {
    if (this.isOpen) this.#send({ kind: 'notice', serial: 0, name, body: withinLimit(encode(body), limit, name) });
  }

  receive(bytes: Buffer): void {
    if (!this.isOpen) return;
    try {
      this.#take(unpackFrame(bytes));
    } catch (error) {
      this.refuse(describeError(error));
    }
  }

  /** Closes the channel over something that the peer sent. */
  refuse(fault: string): void {
    this.close(`a message was refused: ${fault}`, true);
  }

  /** Tells the peer why, and closes. */
  close(reason: string, isPeerAtFault = false): void {
    this.#send({ kind: 'goodbye', serial: 0, name: '', body: reasonBytes(reason) });
    this.lose(reason, isPeerAtFault);
  }

  /** Closes a channel whose peer can no longer be told. */
  lose(reason: string, isPeerAtFault = false): void {
    if (this.#closing) return;
    this.#closing = { reason, isPeerAtFault };
    this.#wire.close();
    for (const { fail } of this.#awaited.values()) fail(new ConnectionLostError(reason));
    this.#awaited.clear();
    for (const onClose of this.#awaitingClose) onClose();
    this.#announceClosing(this.#closing);
  }

  #take(frame: Frame): void {
    if (frame.kind === 'request' || frame.kind === 'notice') this.#admit(frame);
    else if (frame.kind === 'goodbye') this.lose(reasonText(frame));
    else this.#takeAnswer(frame);
  }

  #takeAnswer(frame: Frame): void {
    const awaited = this.#awaited.get(frame.serial);
    if (!awaited) throw new BrineError('it answers no request');
    if (frame.kind === 'fault') awaited.fail(new BrineError(reasonText(frame)));
    else awaited.settle(frame.body);
    this.#awaited.delete(frame.serial);
  }

  async #answer({ serial, name, replyLimit }: Asked, work: Promise<unknown>): Promise<void> {
    const isRequest = replyLimit !== undefined;
    if (isRequest) this.#requestsInHand++;
    try {
      const reply = await work;
      if (isRequest)
        this.#send({ kind: 'reply', serial, name: '', body: withinLimit(encode(reply), replyLimit, name) });
    } catch (error) {
      if (!isRequest || !(error instanceof BrineError)) this.#log.error(`'${name}' failed: ${describeError(error)}`);
      if (isRequest) this.#send({ kind: 'fault', serial, name: '', body: reasonBytes(describeError(error)) });
    } finally {
      if (isRequest) this.#requestsInHand--;
    }
  }

  #send(frame: Frame): void {
    if (this.isOpen) this.#wire.send(packFrame(frame));
  }
}

function refuseOutOfTurn({ name }: Frame): never {
  throw new BrineError(`${repr(name)} is not a message that this connection may send now`);
}

function withinLimit(body: Buffer, limit: number, name: string): Buffer {
  if (body.length <= limit) return body;
  throw new OversizedMessageError(`a '${name}' message of ${body.length} bytes is over its limit of ${limit}`);
}

function reasonBytes(reason: string): Buffer {
  return Buffer.from(reason).subarray(0, MAX_REASON_BYTES);
}

function reasonText({ body }: Frame): string {
  return body.toString('utf8', 0, MAX_REASON_BYTES);
}
