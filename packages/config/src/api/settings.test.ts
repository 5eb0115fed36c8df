import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { describeError } from '@brine/core';
import { loadMasterConfig } from '../master';
import { apiFaults, loadApiConfig } from './settings';

const dir = fs.mkdtempSync(path.join(os.tmpdir(), 'brine-api-'));
const SERVER = 'rest_cherrypy: {disable_ssl: True}\nnetapi_enable_clients: [local]\n';

afterAll(() => fs.rmSync(dir, { recursive: true }));

function written(text) {
  fs.writeFileSync(path.join(dir, 'master'), text);
  return dir;
}

function faultOf(load, text) {
  try {
    return load(written(text)).report;
  } catch (error) {
    return describeError(error).replace(`${dir}/`, '');
  }
}

test('TLS is on and no client is enabled, unless the files say otherwise', () => {
  const { settings, report } = loadApiConfig(written('rest_cherrypy: {port: 8000}'));
  expect(settings).toMatchObject({
    rest_cherrypy: { disable_ssl: false },
    netapi_enable_clients: [],
    token_expire: 43_200,
  });
  expect(report.fatal).toEqual([expect.stringContaining('needs ssl_crt and ssl_key')]);
  expect(report.warnings).toEqual([expect.stringContaining('lists no client')]);
});

test("it has a log and a pidfile apart from the master's", () => {
  const { settings } = loadApiConfig(written(`${SERVER}root_dir: /srv\nlog_file: /master.log`));
  expect([settings.log_file, settings.pidfile]).toEqual(['/srv/var/log/salt/api', '/srv/var/run/salt-api.pid']);
});

test.each([
  ['rest_cherrypy: {disable_ssl: True, port: http}', /bad value for 'rest_cherrypy:port'.*would not start/],
  [
    'rest_cherrypy: {disable_ssl: True, api_acl: {users: {ada: [10.0.0.1]}}}',
    /api_acl' limits who may connect.*would not start/,
  ],
  ['rest_cherrypy: {disable_ssl: True, prot: 1}', /'rest_cherrypy:prot' has no effect.*port/],
  ['rest_cherrypy: {disable_ssl: True}\nnetapi_enable_clients: [ssh]', /lists ssh, which Brine lacks/],
  [`${SERVER}external_auth: {pam: {ada: [.*]}}`, /'external_auth:pam' lets nobody in.*\^program/],
  [`${SERVER}external_auth: {sharedsecret: {ada: [.*]}}`, /needs the setting 'sharedsecret'/],
  [`${SERVER}external_auth: {file: {ada: [.*]}}`, /\^filename: expected the path/],
  [`${SERVER}external_auth: {file: {^filename: /u, ^hashtyp: md5}}`, /there is no option \^hashtyp/],
  [`rest_cherrypy: {ssl_crt: ${dir}/master, ssl_key: ${dir}/absent}`, /ssl_key' cannot be read.*would not start/],
  [`${SERVER}external_auth: {file: {^filename: ${dir}/absent}}`, /filename' cannot be read.*nobody can log in/],
  [`${SERVER}external_auth: {pam: {^program: []}}`, /\^program: /],
])('%j does not stop the master, whose check names it', (text, fault) => {
  expect(faultOf(loadMasterConfig, text)).toEqual({ fatal: [], warnings: [] });
  expect(apiFaults(dir)).toContainEqual(expect.stringMatching(fault));
});

test.each([
  ["'*'", "'*' is not a regex: write '.*'"],
  ['test.(ping', 'is never closed'],
  ['[test.ping]', 'expected a function, or a target'],
  ["'web* and': [test.ping]", 'web* and'],
  ["web*: ['@runner']", 'cannot stand under a target'],
  ['{web*: [test.ping], db*: [test.ping]}', 'expected one key'],
  ["'@view': [web*]", 'the target comes first'],
  ['web*:', 'expected a regex on functions'],
  ['cmd.run: {args: [id]}', 'args must stand under a target and a function'],
  ['web*: [cmd.run: {arg: [id]}]', "expected args or kwargs under a function, and not 'arg'"],
  ['web*: [cmd.run: [id]]', "expected args or kwargs under a function, and not 'id'"],
  ['web*: [cmd.run: {args: id}]', 'expected args to be a list'],
])('the right %s stops the master, and is named with its line', (right, reason) => {
  const fault = faultOf(loadMasterConfig, `external_auth:\n  file:\n    ada:\n      - test.ping\n      - ${right}\n`);
  expect(fault).toMatch(/^master:5(:\d+)?: bad value for 'external_auth:file:ada:1': /);
  expect(fault).toContain(reason);
});

test.each(['007', 'no'])('the user %s must be in quotes, or another would get their rights', (name) => {
  expect(faultOf(loadMasterConfig, `external_auth: {file: {${name}: [.*]}}`)).toMatch(/^master:1.*put it in quotes/);
});

test('the shared secret is not among the settings that templates and minions can see', () => {
  expect([...loadMasterConfig(written('sharedsecret: sesame')).opts.values()]).not.toContain('sesame');
});
