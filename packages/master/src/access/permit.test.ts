import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { loadMasterConfig } from '@brine/config';
import { Permit } from './permit';

const roster = { targeted: (id) => ({ id }) };
const callOf = (fun, args = [], kwargs = {}) => ({ fun, args, kwargs: new Map(Object.entries(kwargs)) });

function settingsOf(text) {
  const dir = fs.mkdtempSync(path.join(os.tmpdir(), 'brine-permit-'));
  try {
    fs.writeFileSync(path.join(dir, 'master'), text);
    return loadMasterConfig(dir).settings;
  } finally {
    fs.rmSync(dir, { recursive: true });
  }
}

const permitOf = (text, name, groups = [], eauth = 'file') =>
  new Permit({ eauth, name, groups }, settingsOf(text), roster);

describe('whose lists count', () => {
  const LISTS =
    "external_auth: {file: {ada: [own], 'ci-*': [glob], 'b[oa]': [class], 'ops%': [group], '*': [anyone]}}\n";

  test.each([
    ['ada', [], ['own']],
    ['ada', ['ops'], ['own', 'group']],
    ['adam', [], ['anyone']],
    ['ci-shop', [], ['glob']],
    ['bo', ['dba'], ['class']],
    ['ops%', [], ['anyone']],
    ['eve', ['ops'], ['group', 'anyone']],
  ])('%s in %j has %j', (name, groups, rights) => {
    expect(permitOf(LISTS, name, groups).written).toEqual(rights);
  });

  test.each([
    ['a.lee', ['a.lee'], ['a-lee', 'a.leen']],
    ['ci-*', ['ci-', 'ci-shop'], ['ci']],
    ['ops?', ['ops1'], ['op', 'ops']],
    ['ada|bo', ['ada', 'bo'], ['adam', 'jumbo']],
    ['dev.*', ['dev', 'devon'], ['a-dev']],
    ['u[0-9]*', ['u1', 'u12'], ['us']],
    ['SHOP\\ada', ['SHOP\\ada'], ['ada']],
  ])('that of %s is for %j, and not for %j', (holder, holders, others) => {
    const text = `external_auth: {file: {'${holder}': [own]}}`;
    expect([...holders, ...others].filter((name) => permitOf(text, name).written.length > 0)).toEqual(holders);
  });

  test('permissive_acl gives everyone the list of *', () => {
    expect(permitOf(`${LISTS}permissive_acl: True`, 'ada').written).toEqual(['own', 'anyone']);
  });

  test('none of another login', () => {
    expect(permitOf(LISTS, 'ada', [], 'pam').written).toEqual([]);
  });
});

test.each([
  ["'.*'", []],
  ["'@runners'", ['runner jobs.active', 'runner manage.up']],
  ["'@wheel'", ['wheel key.accept']],
  ["'@key'", ['wheel key.accept']],
  ["'@job'", []],
  ["{'@jobs': [list_jobs]}", []],
  ["{'@jobs': act.*}", ['runner jobs.active']],
  ["{'@wheel': ['.*']}", ['wheel key.accept']],
])('on the master, %s allows %j', (right, allowed) => {
  const permit = permitOf(`external_auth: {file: {ada: [${right}]}}`, 'ada');
  const isAllowed = ([kind, fun]) => permit.mayCallOnMaster(kind, callOf(fun));
  const asked = ['runner jobs.active', 'runner manage.up', 'wheel key.accept'];
  expect(asked.filter((words) => isAllowed(words.split(' ')))).toEqual(allowed);
});

test('a right by grain does not reach a minion whose grains are unknown, even under not', () => {
  const permit = permitOf("external_auth: {file: {ada: ['not G@role:db': [test.ping]]}}", 'ada');
  expect(permit.whereAllowed(callOf('test.ping'))('newcomer')).toBe(false);
});

test("the manual's example gives deploy what it shows, and no more", () => {
  const [, example] = /```yaml\n([^]*?)```/.exec(
    fs.readFileSync(path.join(__dirname, '../../../../docs/api.md'), 'utf8'),
  );
  const permit = permitOf(example, 'deploy');
  const where = (...call) => ['web1', 'db1'].filter(permit.whereAllowed(callOf(...call)) ?? (() => false));
  expect([where('state.apply', ['shop']), where('state.apply', ['shop'], { test: true })]).toEqual([
    ['web1'],
    ['web1'],
  ]);
  expect([where('state.apply'), where('state.apply', ['shop,other']), where('cmd.run', ['id'])]).toEqual([[], [], []]);
});
