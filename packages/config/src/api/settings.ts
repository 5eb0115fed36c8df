import fs from 'node:fs';
import * as z from 'zod/mini';
import {
  BrineError,
  describeError,
  didYouMean,
  isDict,
  isTruthy,
  str,
  struct,
  type Dict,
  type Value,
} from '@brine/core';
import { checkSettings } from '../check-settings';
import type { DaemonSettings, LoadedConfig } from '../daemon-settings';
import { flag, numeric, optionalText, port, text } from '../kinds';
import { loadMasterConfig } from '../master';
import { underRoot } from '../paths';
import { API_DEFAULTS } from '../places';
import type { ConfigReport } from '../review';
import { located, placeOfSetting, readWrittenConfig, type WrittenConfig } from '../written-config';
import { readSettingAt } from './external-auth';
import { readLogin, type Login } from './logins';

export const API_CLIENTS = ['local', 'local_async', 'local_batch', 'runner', 'runner_async', 'wheel'] as const;
export type ApiClient = (typeof API_CLIENTS)[number];

const MIB = 2 ** 20;
/** The master takes no larger job. */
const LARGEST_BODY = 15 * MIB;
/** Options of `rest_cherrypy` whose loss would let in someone whom Salt keeps out. */
const RESTRICTIONS = ['api_acl', 'authorized_ips'];

function serverShape() {
  return {
    host: text('0.0.0.0'),
    port: port(API_DEFAULTS.port),
    disable_ssl: flag(false),
    ssl_crt: optionalText(),
    ssl_key: optionalText(),
    ssl_chain: optionalText(),
    max_request_body_size: numeric(z.int().check(z.gte(1), z.lte(LARGEST_BODY)), MIB),
    webhook_disable_auth: flag(false),
    metrics_disable_auth: flag(false),
  };
}

function apiShape() {
  return {
    rest_cherrypy: z.optional(struct(serverShape())),
    netapi_enable_clients: z._default(z.array(z.string()), []),
    token_expire: numeric(z.number().check(z.gt(0)), 12 * 3600),
    api_logfile: text(API_DEFAULTS.log_file),
    api_pidfile: text(API_DEFAULTS.pidfile),
  };
}

export type ServerSettings = z.output<z.ZodMiniObject<ReturnType<typeof serverShape>>>;

export interface ApiSettings extends DaemonSettings {
  readonly rest_cherrypy: ServerSettings;
  readonly netapi_enable_clients: readonly ApiClient[];
  /** In seconds. */
  readonly token_expire: number;
  /** By the name that clients give as `eauth`. */
  readonly logins: ReadonlyMap<string, Login>;
}

/** What `salt-api` reads of the master's files. The report is of the API's settings alone. */
export function loadApiConfig(dir: string, overrides: Dict = new Map()): LoadedConfig<ApiSettings> {
  const { settings: master, opts } = loadMasterConfig(dir, overrides);
  const config = readWrittenConfig(dir, 'master', overrides);
  const { rest_cherrypy, netapi_enable_clients: clients, ...own } = checkSettings(config, apiShape());
  const report: ConfigReport = { fatal: [], warnings: [] };
  const note = (level: keyof ConfigReport, path: readonly Value[], reason: string): void =>
    void report[level].push(located(placeOfSetting(config, path), `'${path.map(str).join(':')}' ${reason}`));

  reviewServer(config, rest_cherrypy, note);
  if (clients.length === 0) note('warnings', ['netapi_enable_clients'], 'lists no client, so every call is refused');
  for (const name of clients.filter((each) => !API_CLIENTS.some((known) => known === each))) {
    note('warnings', ['netapi_enable_clients'], `lists ${name}, which Brine lacks${didYouMean(name, API_CLIENTS)}`);
  }
  const logins = new Map<string, Login>();
  for (const [eauth, { options }] of master.external_auth) {
    const path = ['external_auth', eauth];
    const login = readSettingAt(config, path, () =>
      readLogin(eauth, options, config.values.get('sharedsecret') ?? null),
    );
    const fault = login?.kind === 'file' ? whyUnreadable(login.file.filename) : undefined;
    if (fault) note('warnings', [...path, '^filename'], `${fault}, so nobody can log in`);
    if (login) logins.set(eauth, login);
    else note('warnings', path, 'lets nobody in: Brine has no such login, so name a ^program that checks passwords');
  }
  const settings = {
    ...master,
    rest_cherrypy: rest_cherrypy ?? z.object(serverShape()).parse({}),
    netapi_enable_clients: API_CLIENTS.filter((client) => clients.includes(client)),
    token_expire: own.token_expire,
    logins,
    log_file: overrides.has('log_file') ? master.log_file : underRoot(master.root_dir, own.api_logfile),
    pidfile: overrides.has('pidfile') ? master.pidfile : underRoot(master.root_dir, own.api_pidfile),
  };
  return { settings, opts, report };
}

/** For the master's `--check-config`. None of these stops the master. */
export function apiFaults(dir: string): string[] {
  if (!isTruthy(readWrittenConfig(dir, 'master').values.get('rest_cherrypy') ?? null)) return [];
  const stopsApi = (fault: string): string => `${fault}, so the API would not start`;
  try {
    const { fatal, warnings } = loadApiConfig(dir).report;
    return [...fatal.map(stopsApi), ...warnings];
  } catch (error) {
    if (error instanceof BrineError) return [stopsApi(located(error.place, error.message))];
    throw error;
  }
}

function reviewServer(
  { values }: WrittenConfig,
  server: ServerSettings | undefined,
  note: (level: keyof ConfigReport, path: readonly Value[], reason: string) => void,
): void {
  const written = values.get('rest_cherrypy') ?? null;
  if (!server || !isDict(written)) {
    note('fatal', ['rest_cherrypy'], 'is needed, to say where the API listens');
    return;
  }
  if (!server.disable_ssl && (server.ssl_crt === undefined || server.ssl_key === undefined)) {
    note('fatal', ['rest_cherrypy'], 'needs ssl_crt and ssl_key, or else disable_ssl: True');
  }
  for (const name of server.disable_ssl ? [] : (['ssl_crt', 'ssl_key', 'ssl_chain'] as const)) {
    const fault = server[name] && whyUnreadable(server[name]);
    if (fault) note('fatal', ['rest_cherrypy', name], fault);
  }
  const known = Object.keys(serverShape());
  for (const [key, value] of written) {
    const [name, path] = [str(key), ['rest_cherrypy', key]];
    if (RESTRICTIONS.includes(name) && isTruthy(value)) {
      note('fatal', path, 'limits who may connect, which Brine leaves to a firewall or a proxy');
    } else if (!known.includes(name)) note('warnings', path, `has no effect in Brine${didYouMean(name, known)}`);
  }
}

function whyUnreadable(file: string): string | undefined {
  try {
    fs.readFileSync(file);
    return undefined;
  } catch (error) {
    return `cannot be read: ${describeError(error)}`;
  }
}
