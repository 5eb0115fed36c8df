import { dict } from '@brine/core';
import { alreadyRight, cannot, optional, text } from '@brine/functions';
import { byId, NAME_ONLY, TestHost } from './run.fixture';

let host;
beforeEach(() => {
  host = new TestHost();
});

const runOne = async (line, options) => byId(await host.run([line], options)).x;

describe("a state's own arguments", () => {
  it('warns of an unknown one, with a suggestion, and runs', async () => {
    expect(await runOne('change x {requires: [a], order: 1}')).toMatchObject({
      result: true,
      warnings: ["t.change has no argument 'requires', so it was ignored; did you mean 'require'?"],
    });
  });

  it('hands the unknown ones to an open-ended state, but no global one', async () => {
    const { pchanges, warnings } = await runOne('open x {extra: 1, failhard: True}', { dryRun: true });
    expect([pchanges.get('others'), warnings]).toEqual([dict({ extra: 1 }), undefined]);
  });

  it.each([
    ['picky x {acl: a}', "does not support Salt's argument 'acl'"],
    ['picky x {acl: a, unless: unstartable}', "does not support Salt's argument 'acl'"],
    ['change x {provider: apt}', "does not support Salt's argument 'provider'"],
    ['change x {name: [a]}', "the argument 'name' of t.change must be text"],
    ['change x {unless: [{path: a}]}', "the argument 'unless' of t.change must be a command"],
    ['change x {umask: 89}', "the argument 'umask' of t.change must be an octal mask"],
    ['change x {retry: {attempts: many}}', "the argument 'attempts' of retry must be a whole number"],
    ['chnage x', "'t.chnage' is not available; did you mean 't.change'?"],
  ])('%s fails', async (line, message) => {
    host.define('picky', { refuses: ['acl'], plan: () => alreadyRight('') });
    expect(await runOne(line)).toMatchObject({ result: false, comment: expect.stringContaining(message) });
    expect(host.log).toEqual([]);
  });

  it('leaves a claimed global argument to the state', async () => {
    host.define('claims', {
      parameters: { ...NAME_ONLY, check_cmd: optional(text, ''), runas: optional(text, ''), umask: optional(text, '') },
      plan: (args, context) => alreadyRight(`${args.check_cmd} ${args.runas} ${args.umask} ${context.runas}`),
    });
    expect((await runOne('claims x {check_cmd: c, runas: ann, umask: odd}')).comment).toBe('c ann odd undefined');
    expect(host.calls).toEqual([]);
  });
});

describe('guards', () => {
  it.each([
    ['onlyif: ["yes", "no", never]', 'its onlyif condition is false: no'],
    ['unless: ["yes", "yes"]', 'its unless condition is true: yes, yes'],
    ['creates: /', 'what it creates already exists: /'],
    ['onlyif: False', 'its onlyif condition is false: False'],
    ['onlyif: {fun: test.arg, a: {b: 0}, get_return: "a:b"}', 'its onlyif condition is false: test.arg'],
    ['unless: [{fun: test.echo, args: ["__slot__:salt:test.echo(a)"]}]', 'its unless condition is true: test.echo'],
    ['unless: unstartable', 'its unless command could not run'],
  ])('%s holds the state back', async (guard, reason) => {
    expect(await runOne(`change x {${guard}}`)).toMatchObject({
      result: true,
      comment: `The state was not run: ${reason}`,
    });
    expect(host.log).toEqual([]);
  });

  it.each(['onlyif: "yes"', 'unless: ["no", never]', 'creates: [/, /no/such/path]', 'unless: [], onlyif: null'])(
    '%s lets it run',
    async (guard) => expect((await runOne(`change x {${guard}}`)).comment).toBe('applied'),
  );

  it("run with the state's options, less those excluded", async () => {
    host.grains.set('shell', '/bin/sh');
    const { warnings } = await runOne(
      'right x {onlyif: "yes", cwd: /a, runas: ann, shell: s, cmd_opts_exclude: shell}',
    );
    expect(warnings).toBeUndefined();
    expect(Object.fromEntries(host.calls[0].kwargs)).toEqual({
      cwd: '/a',
      runas: 'ann',
      shell: '/bin/sh',
      python_shell: true,
      ignore_retcode: true,
    });
  });
});

it.each([
  ['change x {check_cmd: ["yes", "no"]}', false],
  ['change x {check_cmd: unstartable}', false],
  ['botch x {check_cmd: "yes"}', true],
])('%s keeps its changes and has the result %s', async (line, result) => {
  expect(await runOne(line)).toMatchObject({ result, changes: dict({ done: 'x' }) });
});

describe('slots', () => {
  const filled = async (value) =>
    (await runOne(`open x ${JSON.stringify({ value })}`, { dryRun: true })).pchanges.get('others').get('value');

  it.each([
    ['test.echo(a)', 'a'],
    ['test.echo( echo a  b , second)', 'echo a  b'],
    [String.raw`test.echo("a, \"b\" ) ~")`, 'a, "b" ) ~'],
    ['test.echo([1, (2)])', '[1, (2)]'],
    ['test.echo(echo a=b)', 'echo a=b'],
    ["test.arg(key = 'a=b', other=).key ~ /tail", 'a=b/tail'],
    ['test.arg().missing', null],
  ])('%s gives %j', async (slot, value) => expect(await filled(`__slot__:salt:${slot}`)).toBe(value));

  it('are filled in a list and its mappings, and no deeper', async () => {
    const slot = '__slot__:salt:test.echo(a)';
    expect(await filled([slot, { key: slot }, [slot]])).toEqual(['a', dict({ key: 'a' }), [slot]]);
  });

  it('may give the name, stay text when malformed, and fail the state when the call does', async () => {
    expect((await runOne('change x {name: "__slot__:salt:test.echo(a)"}')).name).toBe('a');
    expect((await runOne('change x {name: "__slot__:salt:test.echo(a"}')).warnings).toHaveLength(1);
    expect((await runOne('change x {name: "__slot__:salt:no.such()"}')).result).toBe(false);
    expect(host.log).toEqual(['a', '__slot__:salt:test.echo(a']);
  });
});

it('plans afresh for each retry, and tells of the earlier attempts', async () => {
  let plans = 0;
  host.define('flaky', { plan: () => (++plans < 3 ? cannot(`down ${plans}`) : host.change('up')) });
  expect(await runOne('flaky x {retry: {attempts: 5, interval: 0}}')).toMatchObject({
    result: true,
    comment: 'Attempt 1 failed: down 1\nAttempt 2 failed: down 2\napplied',
  });
});

it("gives an unclaimed runas and umask to the state and its calls, and leaves the process's alone", async () => {
  const before = process.umask();
  host.define('shell', {
    plan(_args, { functions, runas, umask }) {
      functions.call({ fun: 'test.echo', args: ['yes'], kwargs: new Map() });
      return cannot([runas, umask, process.umask()].join());
    },
  });
  expect((await runOne('shell x {runas: ann, umask: 057}')).comment).toBe(['ann', 0o57, before].join());
  expect(host.calls).toMatchObject([{ runas: 'ann', umask: 0o57 }]);
});

it('hands a plan no test flag and no function that acts, and hands apply them all', async () => {
  const command = { fun: 'cmd.retcode', args: ['yes'], kwargs: new Map() };
  host.define('peek', { plan: (_args, { opts }) => cannot(String(opts.has('test'))) });
  host.define('rash', { plan: (_args, { functions }) => cannot(String(functions.call(command))) });
  host.define('patient', {
    plan: ({ name }) => ({
      ...host.change(name),
      apply: (functions) => ({ result: functions.call(command) === 0, comment: '', changes: dict() }),
    }),
  });
  expect((await runOne('peek x')).comment).toBe('false');
  expect((await runOne('rash x')).comment).toContain('cannot call it while it plans');
  expect(host.calls).toEqual([]);
  expect((await runOne('patient x')).result).toBe(true);
  expect(host.calls).toHaveLength(1);
});

it('reloads and sends events where asked', async () => {
  await host.run([
    'right a {reload_modules: True, reload_pillar: True, fire_event: True}',
    'change b {reload_modules: True, reload_grains: True, fire_event: my/tag}',
  ]);
  expect(host.log).toEqual(['reload pillar', 'event a', 'b', 'reload grains', 'reload modules', 'event my/tag']);
});
