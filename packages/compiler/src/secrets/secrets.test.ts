import childProcess from 'node:child_process';
import { dict, silentLogger, SLOW_GRAINS, toPlain } from '@brine/core';
import { asBlock, GpgHome, hasGpg } from '../../../../test/support/gpg';
import { compileHostOf, hostOf, ScratchFolder, ScratchTree, yaml } from '../tree.fixture';
import { NaclBoxes } from './nacl';

// Salt 3007's nacl.enc made these two boxes, under this key.
const KEY = 'dnzT8Jtr40DDmdYbuLwmh7jD0JPLcIRIGxs2RzWkyNc=';
const SEALED = 'NACL[Rr4Hz5Jhrgw+V9lb4Wfc8+SMQTLOLIdUHbzC0xxbQR395tdlZB1IppLw/UNB1NzX/oiL8XzqlHhtUnx0IP8VnoE=]';
const BOXED = 'NACL[9QI8JM1ho1UBMQhZ/63f2naxcStFzvP6PfxyCbJbMeRpPy4Rj60GYsnDdPDG8s+6y4VzI78=]';

const CONFIG = `pillar_safe_render_error: false\nnacl.config: {sk: '${KEY}'}\n`;
const boxes = new NaclBoxes({ box_type: 'sealedbox', ...NaclBoxes.keyPair(KEY) }, '');
const nacl = (text) => `NACL[${boxes.encrypt(Buffer.from(text))}]`;

let folder, told, logged;
const keep = (line) => logged.push(line);
const log = { ...silentLogger, debug: keep, info: keep, warn: keep, error: keep, isLevelEnabled: () => true };
beforeAll(() => (folder = new ScratchFolder()).write({ 'pillar/top.sls': "base: {'*': [p]}" }));
beforeEach(() => ([told, logged] = [[], []]));
afterAll(() => folder.remove());

const factsOf = (grains = {}) => ({
  id: 'web1',
  grains: dict(grains),
  opts: dict(),
  secrets: { tell: (secrets) => told.push(...secrets) },
});

async function pillarOf(text, { config = '', grains, host = hostOf({}), tree } = {}) {
  folder.write({ 'pillar/p.sls': text });
  const { compiler } = tree ?? new ScratchTree(folder, CONFIG + config, log);
  return toPlain(await compiler.compilePillar(factsOf(grains), {}, () => host));
}

const failure = (text) => ({ _errors: [expect.stringContaining(text)] });

describe('the nacl renderer', () => {
  test("opens Salt's sealed box, at any depth, and only as a whole value", async () => {
    expect(await pillarOf(`#!yaml|nacl\na: [{b: "${SEALED}"}]\nc: x ${SEALED}`)).toEqual({
      a: [{ b: 'sealed by Salt é' }],
      c: `x ${SEALED}`,
    });
    expect(told).toEqual(['sealed by Salt é']);
  });

  test("opens Salt's secret box, with a key from a file", async () => {
    folder.write({ 'pki/master/nacl': `${KEY}\r\n` });
    const tree = new ScratchTree(folder, 'nacl.config: {box_type: secretbox}');
    expect(await pillarOf(`#!yaml|nacl\na: ${BOXED}`, { tree })).toEqual({ a: 'boxed by Salt' });
  });

  test.each([BOXED, 'NACL[]', 'NACL[abcd]'])('names the line of %s, which it cannot open', async (box) => {
    expect(await pillarOf(`#!yaml|nacl\n\na: ${box}`)).toEqual(failure('p.sls:3:1: cannot decrypt this nacl value'));
  });
});

describe('ciphertext is decrypted', () => {
  test('from a file that a template imports', async () => {
    folder.write({ 'pillar/vault.yaml': `web1: ${SEALED}` });
    const text = "#!jinja|yaml|nacl\n{% import_yaml 'vault.yaml' as vault %}\na: {{ vault[grains.id] | json }}";
    expect(await pillarOf(text)).toEqual({ a: 'sealed by Salt é' });
  });

  test('never from a grain or the answer to a call', async () => {
    const refusal = failure('does not stand in a file of the roots');
    const given = { grains: { role: SEALED }, host: hostOf({ 'cmd.run': () => SEALED }) };
    expect(await pillarOf('#!jinja|yaml|nacl\na: {{ grains.role }}', given)).toEqual(refusal);
    expect(await pillarOf("#!jinja|yaml|nacl\na: {{ salt['cmd.run']('x') }}", given)).toEqual(refusal);
    const rendered = "a: {{ salt.slsutil.renderer(string=grains.role, default_renderer='nacl') }}";
    expect(await pillarOf(rendered, given)).toEqual(refusal);
  });

  test.each([
    ['whole', { one: SEALED, two: '' }],
    ['in parts', { two: SEALED.slice(70), other: 'x', one: SEALED.slice(0, 70) }],
    ["in YAML's escapes", { one: `"${Buffer.from(SEALED).toString('hex').replace(/../g, '\\x$&')}"`, two: '' }],
  ])('never from a grain that has it %s, though the file holds it for another minion', async (_, grains) => {
    const text = `#!jinja|yaml|nacl\n{% if grains.id == 'db1' %}pw: ${SEALED}{% endif %}\na: {{ grains.one }}{{ grains.two }}`;
    expect(await pillarOf(text, { grains })).toEqual(failure('cannot decrypt this nacl value'));
    expect(told).toEqual([]);
  });

  test('never from a slow grain, which arrives in mid-compile', async () => {
    folder.write({ 'pillar/p.sls': `#!jinja|yaml|nacl\n{# ${SEALED} #}\na: {{ grains.fqdn }}` });
    const slow = { opts: dict({ [SLOW_GRAINS]: ['fqdn'] }), lookUp: () => dict({ fqdn: SEALED }) };
    const { compiler } = new ScratchTree(folder, CONFIG);
    const pillar = await compiler.compilePillar({ ...factsOf({ fqdn: 'web1' }), ...slow }, {}, () => hostOf({}));
    expect(toPlain(pillar)).toEqual(failure('also came in a grain'));
  });

  test.each([
    'ext_pillar: [nacl: {}]',
    'decrypt_pillar: ["a:b": nacl]',
    'decrypt_pillar: [a]\ndecrypt_pillar_default: nacl',
  ])('by %s, under the same rule', async (config) => {
    expect(await pillarOf(`a: {b: "${SEALED}"}`, { config })).toEqual({ a: { b: 'sealed by Salt é' } });
    const pillar = await pillarOf('a: {b: "{{ grains.role }}"}', { config, grains: { role: SEALED } });
    expect(pillar).toEqual({ a: { b: SEALED }, ...failure('does not stand in a file') });
  });
});

describe('a minion is told', () => {
  test('no secret that was decrypted for another', async () => {
    folder.write({ 'salt/vault.yaml': `#!yaml|nacl\nweb1: ${nacl('mine-Zq9')}\ndb1: ${nacl('theirs-x7K')}` });
    const text =
      "{% set all = salt.slsutil.renderer('salt://vault.yaml') %}\n# {{ all }}\na: u:{{ all[grains.id] }}@db";
    expect(await pillarOf(text)).toEqual({ a: 'u:mine-Zq9@db' });
    expect(told).toEqual(['mine-Zq9']);
    expect(logged.join()).toContain("# {'web1': '<redacted>', 'db1': '<redacted>'}");
  });

  test('what secret_pillar marks, which no message of the compile shows', async () => {
    const config = "secret_pillar: ['users:*:password', db, 'list:token']";
    const text = `{% do salt.log.error('saw Zq9x7Kp2') %}
users: {ann: {password: Zq9x7Kp2, shell: bash}}
db: {pin: 4711, tls: true}
list: [token: mW4vR8tY]`;
    await pillarOf(text, { config });
    expect(told).toEqual(['Zq9x7Kp2', '4711', 'mW4vR8tY']);
    expect(await pillarOf('db: {password: Zq9x7Kp2 ]', { config })).toEqual(failure('p.sls:1'));
    expect(logged).toContain('saw <redacted>');
    expect(logged.join()).not.toContain('Zq9x7Kp2');
  });

  test("a state file's secrets, also when its catalog comes from the cache", async () => {
    folder.write({ 'salt/s.sls': `#!yaml|nacl\na: {cmd.run: [name: "${SEALED}"]}` });
    const { compiler } = new ScratchTree(folder, CONFIG);
    const request = { source: { kind: 'sls', names: ['s'] }, goal: 'catalog', test: false };
    const compile = () => compiler.compile(factsOf(), request, yaml(), compileHostOf());
    expect((await compile()).catalog).toBe((await compile()).catalog);
    expect(told).toEqual(['sealed by Salt é', 'sealed by Salt é']);
  });
});

(hasGpg ? describe : describe.skip)('the gpg renderer (needs gpg)', () => {
  let home, stranger;
  beforeAll(() => ([home, stranger] = ['gpgkeys', 'other'].map((name) => new GpgHome(folder.at(name)))));
  afterAll(() => [home, stranger].forEach((each) => each.close()));

  test('reads blocks as people write them', async () => {
    const [one, two] = [home.encrypt('one-Zq9\n'), home.encrypt('two-x7K', '--sign')];
    const binary = Buffer.from([0xff, 0, 0xfe, 1]);
    const text = `#!jinja|yaml|gpg
block: ${asBlock(one)}
several: ${asBlock(`a ${two} b\n${two}`)}
escaped: '${one.replaceAll('\n', '\\n')}'
quoted: ${JSON.stringify(two)}
binary: ${asBlock(home.encrypt(binary))}
plain: "text\\n"
`;
    const expected = { block: 'one-Zq9', several: 'a two-x7K b\ntwo-x7K', escaped: 'one-Zq9', quoted: 'two-x7K' };
    for (const saved of [text, `\ufeff${text.replaceAll('\n', '\r\n')}`]) {
      const pillar = await pillarOf(saved);
      expect({ ...pillar, binary: [...pillar.binary] }).toEqual({ ...expected, binary: [...binary], plain: 'text\n' });
    }
  });

  test('reads a file that is encrypted whole, and marks each value', async () => {
    expect(await pillarOf(`#!gpg|yaml\n${home.encrypt('db:\n  pw: Zq9x7Kp2\n')}\n`)).toEqual({
      db: { pw: 'Zq9x7Kp2' },
    });
    expect(told).toEqual(['Zq9x7Kp2']);
  });

  test('decrypts the files of file_tree as an external pillar', async () => {
    folder.write({ 'tree/hosts/web1/pw': home.encrypt('Zq9x7Kp2') });
    const config = 'ext_pillar: [file_tree: {root_dir: @/tree}, gpg: {}]';
    expect(await pillarOf('', { config })).toEqual({ pw: 'Zq9x7Kp2' });
  });

  test('fails on a block for another key, unless gpg_decrypt_must_succeed is off', async () => {
    const block = stranger.encrypt('Zq9x7Kp2');
    const text = `#!yaml|gpg\na: ${asBlock(block)}`;
    expect(await pillarOf(text)).toEqual(failure('No secret key'));
    expect(await pillarOf(text, { config: 'gpg_decrypt_must_succeed: false' })).toEqual({ a: block });
    expect(await pillarOf(text, { config: 'gpg_keydir: @/other' })).toEqual({ a: 'Zq9x7Kp2' });
    expect(await pillarOf(text, { config: 'gpg_keydir: @/absent' })).toEqual(failure('absent, is not a folder'));
  });

  test('starts gpg once for a value, however many compiles meet it', async () => {
    const text = `#!yaml|gpg\na: ${asBlock(home.encrypt('Zq9x7Kp2'))}`;
    const tree = new ScratchTree(folder);
    const started = jest.spyOn(childProcess, 'execFile');
    await Promise.all([1, 2, 3].map(() => pillarOf(text, { tree })));
    expect(await pillarOf(text, { tree })).toEqual({ a: 'Zq9x7Kp2' });
    expect(started).toHaveBeenCalledTimes(1);
    started.mockRestore();
  });
});
