import { catalogSchema, decode, describeError, dict, encode, matchesGlob } from '@brine/core';
import { parseYaml } from '@brine/formats';
import fc from 'fast-check';
import { buildCatalog, statesIn } from './index';
import { NameIndex } from './name-index';

/** States from lines such as `file conf {require: [pkg]}`, in the SLS `s` unless the ID is written `sls/ID`. */
function declare(...lines) {
  return lines.map((line, index) => {
    const [, module, sls = 's', id, written = '{}'] = /^(\S+) (?:(\S+)\/)?(\S+)(?: (.*))?$/.exec(line);
    const args = parseYaml(written, 'test');
    const name = args.get('name') ?? id;
    args.delete('name');
    return { id, module, fun: 'run', name, sls, saltenv: 'base', args, place: { file: `${sls}.sls`, line: index + 1 } };
  });
}

const orderOf = (states, options) => buildCatalog(states, options).states.map(({ id }) => id);
const stateOf = (catalog, id) => catalog.states.find((state) => state.id === id);

function targetsOf(catalog, id, kind) {
  const references = stateOf(catalog, id).requisites?.get(kind) ?? [];
  return statesIn(catalog.groups, references)
    .map((index) => catalog.states[index].id)
    .sort();
}

function faultOf(states, options) {
  try {
    buildCatalog(states, options);
  } catch (error) {
    return describeError(error);
  }
  return undefined;
}

const range = (count) => [...Array(count).keys()];

describe('the running order', () => {
  it('pulls targets forward by kind, then as listed, and leaves the rest in place', () => {
    const states = declare('t a {onchanges: [b], require: [e, d]}', 't b', 't c', 't d', 't e');
    expect(orderOf(states)).toEqual(['e', 'd', 'b', 'a', 'c']);
  });

  it("pulls the states of _in forms forward file by file, an including file's first", () => {
    const states = declare('t lib/web', 't lib/a {watch_in: [web]}', 't b {watch_in: [web]}');
    const includes = new Map(Object.entries({ s: ['lib'], lib: [] }));
    expect(orderOf(states, { includes })).toEqual(['b', 'a', 'web']);
  });

  it("runs a prereq after its target's requisites and before its target", () => {
    const states = declare('t stop {prereq: [code]}', 't other', 't code {require: [user]}', 't user');
    expect(orderOf(states)).toEqual(['user', 'stop', 'other', 'code']);
  });

  it('keeps one ID with what it needs, and only probes the target of its prereq', () => {
    const states = declare('t a', 't b {require: [a], prereq: [c], listen: [a]}', 't c', 't d {require: [b]}');
    const catalog = buildCatalog(states, { onlyId: 'b' });
    expect(catalog.states.map(({ id, onlyProbed }) => (onlyProbed ? `(${id})` : id))).toEqual(['a', 'b', '(c)']);
    expect(catalog.listeners).toEqual([]);
    expect(faultOf(states, { onlyId: 'e' })).toContain("no state has the ID 'e'");
  });
});

describe('an sls: target', () => {
  const includes = new Map([
    ['app', ['pkg', 'conf', 'empty']],
    ['pkg', []],
    ['conf', ['pkg', 'tls']],
    ['tls', ['app']],
    ['empty', []],
    ['alias', ['pkg']],
  ]);
  const files = ['t pkg/pkg', 't tls/tls', 't conf/conf'];
  const watched = (sls) => {
    const catalog = buildCatalog(declare(...files, `t x {watch: [{sls: '${sls}'}]}`), { includes });
    return stateOf(catalog, 'x').unmatched ?? targetsOf(catalog, 'x', 'watch');
  };

  it.each([
    ['app', ['conf', 'pkg', 'tls']],
    ['conf', ['conf', 'tls']],
    ['tls', ['tls']],
    ['alias', ['pkg']],
    ['empty', []],
    ['con*', ['conf']],
    ['comf', ["watch names 'sls: comf', which matches no SLS in this run; did you mean 'conf'?"]],
  ])('%s stands for %j', (sls, expected) => expect(watched(sls)).toEqual(expected));

  it("stands for the file's own states when that file brought the asking state in", () => {
    const catalog = buildCatalog(declare('t pkg/pkg', 't tls/tls {watch: [sls: conf]}', 't conf/conf'), { includes });
    expect(targetsOf(catalog, 'tls', 'watch')).toEqual(['conf']);
  });

  it('is missing when its states were excluded', () => {
    const catalog = buildCatalog(declare('t x {require: [sls: pkg]}'), { includes, excluded: declare('t pkg/pkg') });
    expect(stateOf(catalog, 'x').unmatched).toEqual([expect.stringContaining('matches no SLS')]);
  });

  it("reaches only the file's own states from an _in form, unless it has none", () => {
    const states = declare(...files, 't x {watch_in: [{sls: conf}], require_in: [{sls: alias}]}');
    const catalog = buildCatalog(states, { includes });
    expect(['conf', 'tls'].map((id) => targetsOf(catalog, id, 'watch'))).toEqual([['x'], []]);
    expect(targetsOf(catalog, 'pkg', 'require')).toEqual(['x']);
  });
});

describe('a target', () => {
  it('may be a name that only looks like a glob, or a number', () => {
    const catalog = buildCatalog(
      declare("cmd a {name: 'test [x]'}", 'user 80', "t x {require: ['test [x]', user: 80]}"),
    );
    expect(targetsOf(catalog, 'x', 'require')).toEqual(['80', 'a']);
  });

  it('is found by the index exactly when the glob matches it', () => {
    const words = (units, minLength) =>
      fc.uniqueArray(fc.string({ unit: fc.constantFrom(...units), maxLength: 5 }), { minLength });
    const globUnits = ['a', 'aab', '*', '*', '?', '[', ']', '[ab]', '[!a]', '😀'];
    const property = fc.property(words(['a', 'aab', 'b', '[', ']', '😀'], 40), words(globUnits, 60), (names, globs) => {
      const index = new NameIndex(names.map((name) => [name, name]));
      for (const glob of globs) {
        expect(index.matching(glob)).toEqual(names.filter((name) => name === glob || matchesGlob(glob, name)));
      }
    });
    fc.assert(property, { seed: 1, numRuns: 50 });
  });
});

it('lends arguments through use and use_in, but no requisite and nothing borrowed', () => {
  const catalog = buildCatalog(
    declare('t a {x: 1, y: 1, require: [d], use_in: [d]}', 't b {y: 2, use: [a]}', 't c {use: [b]}', 't d {x: 4}'),
  );
  const argsOf = (id) => Object.fromEntries(stateOf(catalog, id).args);
  expect(['b', 'c', 'd'].map(argsOf)).toEqual([{ x: 1, y: 2 }, { y: 2 }, { x: 4, y: 1 }]);
  expect(stateOf(catalog, 'b').requisites).toBeUndefined();
});

describe('bad input', () => {
  it('names each state of a cycle with its place, and no other', () => {
    const states = declare(
      't x {require: [a]}',
      'cmd a {require: [b]}',
      'file b {watch: [sls: o]}',
      't o/c {onfail: [a]}',
    );
    expect(faultOf(states).split('\n')).toEqual([
      'the requisites form a cycle, so nothing was run:',
      "  'cmd: a' (s.sls:2) has require on 'file: b'",
      "  'file: b' (s.sls:3) has watch on 't: c'",
      "  't: c' (o.sls:4) has onfail on 'cmd: a'",
    ]);
  });

  it.each([
    ['file: nginx-cnof', "; did you mean 'file: nginx-conf'?"],
    ['cmd: nginx-conf', "; did you mean 'file: nginx-conf'?"],
    ['nginx_conf', "; did you mean 'file: nginx-conf'?"],
    ['file: elsewhere', ''],
  ])('suggests what %s may mean', (target, hint) => {
    const catalog = buildCatalog(declare('file nginx-conf', `t x {require: [${target}]}`));
    expect(stateOf(catalog, 'x').unmatched).toEqual([
      `require names '${target}', which matches no state in this run${hint}`,
    ]);
  });

  it('refuses an _in form on nothing, unless that was excluded', () => {
    const states = declare('t x {watch_in: [service: web]}');
    expect(faultOf(states)).toBe("s.sls:1: in 'x', watch_in names 'service: web', which matches no state in this run");
    expect(orderOf(states, { excluded: declare('service web') })).toEqual(['x']);
  });

  it.each(['require_in: [web]', 'watch_in: [sls: web]', 'use: [file: web]', 'listen: [web]'])(
    'only warns of %s on nothing, which Salt lets pass',
    (written) => expect(buildCatalog(declare(`t x {${written}}`)).states[0].warnings).toHaveLength(1),
  );

  it.each([
    ['require: a', "must be a list of states, not 'a'"],
    ['onchanges: null', 'must be a list of states, not None'],
    ['watch: [[a]]', "holds ['a'], which is neither"],
    ['require: [cmd: [a]]', "must give one ID or name after 'cmd:'"],
    ['require: [cmd.run: a]', "did you mean 'cmd: a'?"],
  ])('refuses %s', (written, message) => {
    const fault = faultOf(declare('cmd a', `t x {${written}}`));
    expect(fault).toMatch(/^s\.sls:2: the \w+ of 'x' /);
    expect(fault).toContain(message);
  });
});

describe('on the wire', () => {
  const shapes = {
    'sls: targets': (i) => [`t big/a${i}`, `t b${i} {require: [sls: big]}`],
    'glob targets': (i) => [`t a${i}`, `t b${i} {onchanges: ['a*']}`],
    '_in forms': (i) => [`t big/a${i}`, `t b${i} {watch_in: [sls: big], listen_in: ['a*']}`],
    prereqs: (i) => [`t big/a${i}`, `t b${i} {prereq: [sls: big]}`],
    'nested includes': (i) => [`t f${i}/a${i} {require: [sls: f${i + 1}]}`],
  };

  it.each(Object.keys(shapes))('a catalog with %s grows in step with its states, and arrives intact', (shape) => {
    const [small, large] = [100, 1000].map((count) => {
      const includes = new Map(range(count).map((i) => [`f${i}`, [`f${i + 1}`]]));
      return buildCatalog(declare(...range(count).flatMap(shapes[shape])), { includes });
    });
    expect(encode(large).length).toBeLessThan(12 * encode(small).length);
    expect(catalogSchema.parse(decode(encode(small)))).toEqual(small);
  });

  it.each([{ groups: [[1]] }, { groups: [[~0]] }, { listeners: [dict({ reacting: 0, changing: ~0 })] }])(
    'a reference to nothing is refused: %j',
    (fault) => {
      const catalog = { ...buildCatalog(declare('t a')), ...fault };
      expect(catalogSchema.safeParse(decode(encode(catalog))).success).toBe(false);
    },
  );
});
