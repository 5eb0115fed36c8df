import { dict, type Value } from '@brine/core';
import { dumpJson, dumpYaml } from '@brine/formats';
import { accepts } from 'hono/accepts';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import type { Exchange } from '../parts';
import type { HttpFault } from './fault';

const [JSON_TYPE, YAML_TYPE] = ['application/json', 'application/x-yaml'];
const LONGEST_REASON = 2000;

/** Answers in JSON, or in YAML for a client that prefers it. */
export function reply(exchange: Exchange, value: Value, status: ContentfulStatusCode = 200): Response {
  const type = accepts(exchange, { header: 'Accept', supports: [JSON_TYPE, YAML_TYPE], default: JSON_TYPE });
  const text = type === YAML_TYPE ? dumpYaml(value, { flow: false }) : dumpJson(value);
  return exchange.body(text, status, { 'Content-Type': type, 'Cache-Control': 'no-store' });
}

export function replyWithFault(exchange: Exchange, { status, message, headers, details }: HttpFault): Response {
  for (const [name, value] of Object.entries(headers)) exchange.header(name, value);
  return reply(exchange, new Map([...dict({ status, return: message.slice(0, LONGEST_REASON) }), ...details]), status);
}
