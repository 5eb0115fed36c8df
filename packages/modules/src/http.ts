import type { IncomingMessage } from 'node:http';
import { BrineError, describeError, dict, isDict, str, type Dict, type Value } from '@brine/core';
import { parseJson, parseYaml } from '@brine/formats';
import { defineHost, either, flag, listOf, mapping, number, oneOf, optional, required, text } from '@brine/functions';
import type { Arguments, HostContext, HostFunction } from '@brine/functions';
import { configuredBundle, isHttpUrl, sendRequest, withoutCredentials, type HttpRequest } from './host/http';
import { readAll } from './host/read';

const parameters = {
  url: required(text, 'The http or https address.'),
  method: optional(text, 'The HTTP method.', 'GET'),
  params: optional(mapping, 'Fields for the query string.'),
  data: optional(either(text, mapping), 'The body, or the fields of a form.'),
  header_dict: optional(mapping, 'Headers to send.'),
  header_list: optional(listOf(text), 'Headers to send, each as "Name: value".', []),
  username: optional(text, 'The user for basic authentication.'),
  password: optional(text, "That user's password.", ''),
  decode: optional(flag, 'Whether to add the parsed body as dict.', false),
  decode_type: optional(oneOf('auto', 'json', 'yaml', 'plain'), 'The format of the body.', 'auto'),
  status: optional(flag, 'Whether to add the status.', false),
  headers: optional(flag, "Whether to add the response's headers.", false),
  text: optional(flag, 'Whether to add the body as text too.', false),
  verify_ssl: optional(flag, "Whether to check the server's certificate.", true),
  ca_bundle: optional(text, "The file of the certificates to trust, in place of the system's."),
  raise_error: optional(flag, 'Whether a status of 400 or more gives error in place of body.', true),
  timeout: optional(number, 'Seconds after which the request is given up.', 3600),
  backend: optional(text, 'Has no effect, since Brine has one HTTP client.'),
};

type QueryArguments = Arguments<typeof parameters>;

const REFUSED = [
  ...['data_file', 'header_file', 'auth', 'cookies', 'cookie_jar', 'cookie_format', 'persist_session', 'cert'],
  ...['data_render', 'data_renderer', 'header_render', 'header_renderer', 'template_dict', 'test_url'],
  ...['text_out', 'headers_out', 'decode_out', 'stream', 'handle', 'agent', 'hide_fields', 'decode_body'],
  ...['formdata', 'formdata_fieldname', 'formdata_filename', 'session_cookie_jar', 'port', 'node'],
];

function pairsOf(fields: Dict | undefined): [string, string][] {
  return [...(fields ?? [])].map(([name, value]) => [str(name), str(value)]);
}

function requestOf(args: QueryArguments, { signal, opts }: HostContext): HttpRequest {
  const { data, username, password } = args;
  if (!isHttpUrl(args.url) || !URL.canParse(args.url))
    throw new BrineError(`'${withoutCredentials(args.url)}' is not an http or https address`);
  const url = new URL(args.url);
  for (const [name, value] of pairsOf(args.params)) url.searchParams.append(name, value);
  const listed = args.header_list.map((line) => [line.replace(/:.*/s, ''), line.replace(/^[^:]*:\s*/, '')] as const);
  const headers = {
    ...(data !== undefined && { 'content-type': 'application/x-www-form-urlencoded' }),
    ...(username && { authorization: `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}` }),
    ...Object.fromEntries([...pairsOf(args.header_dict), ...listed]),
  };
  return {
    url: url.href,
    method: args.method.toUpperCase(),
    headers,
    body: isDict(data) ? new URLSearchParams(pairsOf(data)).toString() : data,
    verifySsl: args.verify_ssl,
    caBundle: args.ca_bundle ?? configuredBundle(opts),
    signal: AbortSignal.any([signal, AbortSignal.timeout(Math.ceil(args.timeout * 1000))]),
  };
}

function decoded(body: string, { headers }: IncomingMessage, { decode_type, url }: QueryArguments): Value | undefined {
  const format = decode_type === 'auto' ? /json|yaml/.exec(headers['content-type'] ?? '')?.[0] : decode_type;
  if (format === 'json') return parseJson(body, withoutCredentials(url));
  return format === 'yaml' ? parseYaml(body, withoutCredentials(url)) : undefined;
}

function answerOf(response: IncomingMessage, body: string, args: QueryArguments): Dict {
  const { statusCode: status = 0, statusMessage = '' } = response;
  if (status >= 400 && args.raise_error) return dict({ status, error: `HTTP ${status}: ${statusMessage}`, body });
  const parsed = args.decode ? decoded(body, response, args) : undefined;
  const headers = new Map<Value, Value>();
  for (const [name, values = []] of Object.entries(response.headersDistinct))
    headers.set(
      name.replace(/\b\w/g, (letter) => letter.toUpperCase()),
      values.join(','),
    );
  return dict({
    body,
    status: args.status ? status : undefined,
    headers: args.headers ? headers : undefined,
    text: args.text || (args.decode && parsed === undefined) ? body : undefined,
    dict: parsed,
  });
}

export const httpFunctions: readonly HostFunction[] = [
  defineHost({
    name: 'http.query',
    summary: 'Makes an HTTP request, and returns the body, or under error why there is none.',
    parameters,
    refuses: REFUSED,
    async run(args, context) {
      const request = requestOf(args, context);
      let response: IncomingMessage;
      let body: Buffer;
      try {
        response = await sendRequest(request);
        body = await readAll(response, 'the response');
      } catch (error) {
        return dict({ status: args.status ? 0 : undefined, error: describeError(error) });
      }
      return answerOf(response, body.toString(), args);
    },
  }),
];
