import { describeError, dict, REQUISITE_KINDS, repr, str } from '@brine/core';
import { dumpJson, parseYaml } from '@brine/formats';
import fc from 'fast-check';
import { buildCatalog } from '../build';
import { statesIn } from '../graph';
import { applyTransforms } from './apply';
import { CONCAT } from './concat';
import { catalogOf } from './finish';

/** Each line is `[SLS/]ID module.function {arguments}`. */
function draftOf(...lines) {
  const states = lines.map((line, index) => {
    const [, sls = 's', id, module, fun, written] = /^(?:(\w+)\/)?(\S+) (\w+)\.(\w+) ?(.*)$/.exec(line);
    const args = parseYaml(written || '{}', 'test');
    const name = args.get('name') ?? id;
    args.delete('name');
    return {
      id,
      module,
      fun,
      name,
      sls,
      saltenv: 'base',
      args,
      place: { file: `${sls}.sls`, line: index + 1 },
      order: index + 1,
    };
  });
  return { states, includes: new Map(states.map(({ sls }) => [sls, []])), excluded: [], warnings: [] };
}

const step = (name, run, consumes = ['*'], emits = ['*']) => ({
  name,
  file: `_transforms/${name}.mjs`,
  consumes,
  emits,
  run,
});
const files = { 'salt://part': 'from a file' };
const around = { grains: dict(), pillar: dict(), functions: { call: ({ args }) => files[args[0]] ?? false } };
const apply = (draft, ...steps) => applyTransforms(draft, steps, around);
const shown = ({ states }) => states.map(({ id, module, fun, args }) => `${id} ${module}.${fun} ${repr(args)}`);
const faultOf = (...given) =>
  apply(...given)
    .then((draft) => catalogOf(draft) && 'no fault')
    .catch(describeError);
const updating = (change) => (states) => ({ update: states.map((state) => ({ ...state, args: change(state.args) })) });

async function handed(draft, ...earlier) {
  let seen;
  await apply(
    draft,
    ...earlier,
    step('spy', (states) => void (seen = states)),
  );
  return seen;
}

describe('what a transform is handed', () => {
  it('is frozen to the bottom, with modes as four digits', async () => {
    const [file, line] = await handed(
      draftOf('a file.directory {mode: 644, dir_mode: "0o2755", l: [{x: 1}]}', 'b file.line {mode: insert}'),
    );
    expect(file).toEqual({
      ...{ key: expect.any(String), id: 'a', fun: 'file.directory', name: 'a', sls: 's' },
      args: { mode: '0644', dir_mode: '2755', l: [{ x: 1 }] },
    });
    expect([file, file.args, file.args.l, file.args.l[0]].every(Object.isFrozen)).toBe(true);
    expect(line.args.mode).toBe('insert');
  });

  it('has use and the _in forms written out, also those that an earlier transform added', async () => {
    const draft = draftOf(
      'a pkg.installed {refresh: true, watch_in: [service: c], require_in: [file: later]}',
      'b pkg.installed {use: [a]}',
      'c service.running {watch: [b]}',
    );
    const adder = step('adder', () => ({ add: [{ id: 'later', fun: 'file.managed', args: { listen_in: ['c'] } }] }));
    expect((await handed(draft, adder)).map(({ args }) => args)).toEqual([
      { refresh: true },
      { refresh: true },
      { watch: ['b', { pkg: 'a' }], listen: [{ file: 'later' }] },
      { require: [{ pkg: 'a' }] },
    ]);
  });

  it('leaves out other types, and states that an enclosing run has run', async () => {
    const draft = draftOf('old file.managed', 'a file.managed', 'b filer.managed', 'c file.absent');
    draft.states[0].isInherited = true;
    const ids = [];
    await apply(
      draft,
      step('spy', (states) => void ids.push(...states.map(({ id }) => id)), ['file.*']),
    );
    expect(ids).toEqual(['a', 'c']);
  });

  it('runs as it would have without any transform', async () => {
    const forms = [
      ...REQUISITE_KINDS.slice(0, 5),
      'require_in',
      'watch_in',
      'onchanges_in',
      'onfail_in',
      'prereq_in',
      'use',
      'use_in',
    ];
    const requisite = fc.tuple(
      fc.constantFrom(...forms),
      fc.constantFrom('n0', 'n1', 'test: n2', 'test: n3', '"n[45]"', 'sls: t'),
    );
    const outcome = (build) => {
      try {
        const { states, groups } = build();
        const targets = (references) => statesIn(groups, references).map((index) => states[index].id);
        return states.map(({ id, args, requisites = [] }) => [
          id,
          new Set([...args.keys()]),
          Object.fromEntries([...requisites].map(([kind, on]) => [kind, new Set(targets(on))])),
        ]);
      } catch (error) {
        return error.message.split('\n')[0];
      }
    };
    await fc.assert(
      fc.asyncProperty(fc.array(fc.option(requisite, { freq: 2 }), { minLength: 6, maxLength: 6 }), async (each) => {
        const draft = draftOf(
          ...each.map(
            (one, n) => `${n < 4 ? 's' : 't'}/n${n} test.nop {own${n}: 1, ${one ? `${one[0]}: [${one[1]}]` : ''}}`,
          ),
        );
        const result = await apply(
          draft,
          step(
            'same',
            updating((args) => args),
          ),
        );
        expect(outcome(() => catalogOf(result))).toEqual(outcome(() => buildCatalog(draft.states, draft)));
      }),
      { seed: 6, numRuns: 500 },
    );
  });
});

describe('an update', () => {
  const ODD =
    '{mode: 644, v: 1.0, big: 12345678901234567890, m: {b: 1, 2: 2.0, 1: x, __proto__: 1}, l: [1.0, {k: 3.0}]}';
  const odd = draftOf(`a file.managed ${ODD}`);
  const viaJson = (args) =>
    JSON.parse(JSON.stringify(args, (_, value) => (typeof value === 'bigint' ? Number(value) : value)));

  it.each([
    ['as it is', (args) => args],
    ['through JSON', viaJson],
  ])('that comes back %s changes nothing, and is no touch', async (_, copy) => {
    const { states } = await apply(odd, step('t', updating(copy)));
    expect([dumpJson(states[0].args), states[0].touchedBy]).toEqual([dumpJson(odd.states[0].args), undefined]);
  });

  it('keeps the form of what is unchanged beside what is changed, and leaves the draft alone', async () => {
    const change = (args) => ({
      m: { ...viaJson(args.m), c: 2 },
      l: ['new', ...viaJson(args.l)],
      moved: args.l,
      v: undefined,
    });
    const before = shown(odd);
    expect(shown(await apply(odd, step('t', updating(change))))).toEqual([
      "a file.managed {'m': {'b': 1, 2: 2.0, 1: 'x', '__proto__': 1, 'c': 2}, 'l': ['new', 1.0, {'k': 3.0}], 'moved': [1.0, {'k': 3.0}]}",
    ]);
    expect(shown(odd)).toEqual(before);
  });

  it('can move a state with order', async () => {
    const edits = ([a, , c]) => ({
      update: [
        { ...a, args: { order: 'last' } },
        { ...c, args: { order: 'first' } },
      ],
    });
    const { states } = await apply(draftOf('a test.nop', 'b test.nop', 'c test.nop'), step('t', edits));
    expect(states.map(({ id }) => id)).toEqual(['c', 'b', 'a']);
  });
});

describe('a replacement', () => {
  const merge = step(
    'merge',
    (states) => ({
      add: [
        { id: 'all', fun: 'test.nop', replaces: states },
        { id: 'end', fun: 'test.nop' },
      ],
    }),
    ['my.part'],
  );

  it('takes the first place and the requisites of and on all, less those among them', async () => {
    const draft = draftOf(
      'before test.nop {require_in: [my: two]}',
      'one my.part {require: [before], watch_in: [after]}',
      't/near test.nop',
      't/two my.part {require: [my: one, sls: u]}',
      'u/three my.part',
      'u/far test.nop',
      'after test.nop {onchanges: [my: "t*"], require: [sls: t]}',
    );
    const result = await apply(draft, merge);
    expect(shown(result)).toEqual([
      'before test.nop {}',
      "all test.nop {'require': ['before', {'test': 'far'}, {'test': 'before'}]}",
      'near test.nop {}',
      'far test.nop {}',
      "after test.nop {'onchanges': [{'test': 'all'}], 'require': [{'sls': 't'}, {'test': 'all'}], 'watch': [{'test': 'all'}]}",
      'end test.nop {}',
    ]);
    expect(catalogOf(result, 'two').states.map(({ id }) => id)).toEqual(['before', 'far', 'all']);
  });

  it('may be several states, and may be replaced in turn', async () => {
    const split = ([old]) => ({
      add: [
        { id: old.id, fun: 'my.part', replaces: [old] },
        { id: old.id, fun: 'cmd.run', args: { require: [{ my: old.id }] }, replaces: [old] },
      ],
    });
    const result = await apply(
      draftOf('x my.site', 'y test.nop {watch: [my: x]}'),
      step('split', split, ['my.site']),
      merge,
    );
    expect(shown(result).slice(0, 3)).toEqual([
      'all test.nop {}',
      "x cmd.run {'require': [{'test': 'all'}]}",
      "y test.nop {'watch': [{'test': 'all'}, {'cmd': 'x'}]}",
    ]);
    expect([...result.states[0].touchedBy.keys()]).toEqual(['split', 'merge']);
  });
});

describe('a fault', () => {
  const draft = draftOf('a test.nop', 'b test.nop {require: [a, nowhere]}', 'c cmd.run');
  const adding = (fields) => () => ({ add: [{ id: 'n', fun: 'test.nop', ...fields }] });

  it.each([
    [() => [], 'gave malformed edits: its result must be an object with add, update or remove'],
    [() => ({ updates: [] }), "gave malformed edits: its result has the unknown field 'updates'"],
    [adding({ fun: 'nop' }), 'gave malformed edits: add[0].fun must be a state function'],
    [adding({ args: { name: 'x' } }), "added 'test: n' (_transforms/t.mjs:1) wrongly: args cannot hold name"],
    [adding({ args: { f: () => 1 } }), "added 'test: n' (_transforms/t.mjs:1) wrongly: a function is not data"],
    [adding({ args: { delayed_render: [{ sls: 'x' }] } }), 'can be kept, moved or dropped, but not made or changed'],
    [adding({ id: 'a' }), "left two states with one ID: 'test: a' (s.sls:1) and 'test: a' (_transforms/t.mjs:1)"],
    [
      adding({ args: { watch_in: [{ cmd: 'cc' }] } }),
      "left a dangling requisite: in 'test: n' (_transforms/t.mjs:1), watch_in names 'cmd: cc'",
    ],
    [adding({ fun: 'concat.fragment' }), 'after concat had run'],
    [([a]) => ({ remove: [a] }), "left a dangling requisite: in 'test: b' (s.sls:2), require names 'a'"],
    [([a]) => ({ update: [{ ...a, name: 'z' }] }), "updated 'test: a' (s.sls:1) wrongly: only args can be updated"],
    [
      ([a]) => ({ update: [{ ...a, args: { require: 'b' } }] }),
      "updated 'test: a' (s.sls:1) wrongly: the require of 'a' must be a list",
    ],
    [() => ({ remove: [{ key: '2' }] }), "edited a state that it was not handed: 'cmd: c' (s.sls:3)"],
  ])('names the transform: %#', async (run, message) => {
    const fault = await faultOf(draft, step('t', run, ['test.*']));
    expect(fault).toMatch(/^the transform 't' /);
    expect(fault).toContain(message);
  });

  it('names the transform that closed a cycle', async () => {
    const close = step('t', ([a]) => ({ update: [{ ...a, args: { require: ['b'] } }] }));
    expect(await faultOf(draftOf('a test.nop', 'b test.nop {require: [a]}'), close)).toMatch(
      /form a cycle.*the transform 't' changed the requisites of 'test: a'/s,
    );
  });

  it('that the files already had fails only its state, as it does with no transform', async () => {
    const result = await apply(
      draft,
      step(
        't',
        updating((args) => ({ require: [...(args.require ?? []), 'c'] })),
        ['test.*'],
      ),
    );
    expect(catalogOf(result).states.flatMap(({ id, unmatched }) => (unmatched ? id : []))).toEqual(['b']);
  });
});

describe('concat', () => {
  it('joins by position and then as written, under the owner and mode of concat.file', async () => {
    const draft = draftOf(
      'a concat.fragment {target: /f, contents: [x, 2], position: "100"}',
      'b concat.fragment {target: //f, source: "salt://part"}',
      'conf concat.file {name: /f, mode: 600, user: root}',
      'c concat.fragment {target: /f, contents: "tie\\n"}',
      'd concat.fragment {target: /f, contents: first, position: 9}',
      'e concat.fragment {target: /g, contents: ""}',
    );
    const { states } = await apply(draft, CONCAT);
    expect(states.map(({ id, name, args }) => [id, str(name), Object.fromEntries(args)])).toEqual([
      ['conf', '/f', { mode: '0600', user: 'root', contents: 'first\nfrom a file\ntie\nx\n2\n' }],
      ['/g', '/g', { contents: '' }],
    ]);
  });

  it('writes numbers as file.managed would', async () => {
    const fragments = ['1.0', '[2.0, true, 3]'].map(
      (each, at) => `f${at} concat.fragment {target: /f, contents: ${each}}`,
    );
    const { states } = await apply(draftOf(...fragments), CONCAT);
    expect(states[0].args.get('contents')).toBe('1.0\n2.0\nTrue\n3\n');
  });

  it.each([
    ['{contents: x}', 'needs an absolute path as its target'],
    ['{target: /f}', 'needs either contents or source'],
    ['{target: /f, contents: x, position: top}', 'needs a number as its position'],
    ['{target: /f, contents: x, positon: 1}', "has no argument 'positon'; did you mean 'position'?"],
    ['{target: /f, contents: x, onlyif: "true"}', "has no argument 'onlyif'"],
    ['{target: /f, source: "salt://gone"}', 'cannot find salt://gone'],
  ])('refuses the fragment %s', async (args, message) => {
    expect(await faultOf(draftOf(`a concat.fragment ${args}`), CONCAT)).toBe(
      `the transform 'concat' rejected the catalog: the concat.fragment 'a' ${message}\n  about 'concat: a' (s.sls:1)`,
    );
  });
});
