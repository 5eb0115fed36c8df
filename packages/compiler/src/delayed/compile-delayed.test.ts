import { delayedCallsOf, dict, silentLogger } from '@brine/core';
import { compileHostOf, hostOf, ScratchFolder, ScratchTree, yaml } from '../tree.fixture';

let folder, tree, reuses, host, hostCalls;
beforeEach(() => {
  folder = new ScratchFolder();
  [reuses, hostCalls] = [0, 0];
  const debug = (message) => (reuses += Number(message.includes('is reused')));
  tree = new ScratchTree(folder, '', { ...silentLogger, debug });
  host = hostOf({ 'host.count': () => ++hostCalls });
});
afterEach(() => folder.remove());

const caller = (id, call = 'block: b') => `${id}: {test.nop: [delayed_render: [${call}]]}\n`;
const block = (tag, body) => `#!delayed_block ${tag}\n${body}\n#!end_delayed_block\n`;
const namesIn = (compiled) => compiled.errors ?? compiled.catalog.states.map(({ name }) => name);

function compile(text, others = {}) {
  folder.write({ 'salt/s.sls': text, ...others });
  return tree.compile('s', { host, pillar: 'port: 80' });
}

/** Answers the first call in a compile's catalog. */
function follow({ catalog, scope }, { prevRet = '', pillar = 'port: 80', timesRendered = 0, on = tree } = {}) {
  const [{ number: call }] = catalog.states.flatMap(delayedCallsOf);
  const order = {
    record: scope.record,
    call,
    timesRendered,
    prevRet: yaml(prevRet),
    pillar: yaml(pillar),
  };
  return on.compiler.compileDelayed({ id: 'web1', grains: dict(), opts: dict() }, order, compileHostOf(host));
}

it('keeps no record of a compile that calls nothing', async () => {
  expect(await compile(`a: test.nop\n${block('b', '{% broken')}`)).not.toHaveProperty('scope');
});

it('reads a file that Windows saved', async () => {
  const text = `\ufeff#!jinja|yaml\n${caller('a')}${block('b scoped', 'x{{ prev_ret.n }}: test.nop')}`;
  expect(namesIn(await follow(await compile(text.replaceAll('\n', '\r\n')), { prevRet: 'n: 1' }))).toEqual(['x1']);
});

it('gives prev_ret to included files too, and never renders it', async () => {
  const first = await compile(caller('a', 'sls: later'), {
    'salt/later.sls': 'include: [part]',
    'salt/part.sls': '{{ prev_ret.out | json }}: test.nop',
  });
  expect(namesIn(await follow(first, { prevRet: "out: '{{ 6 * 7 }}'" }))).toEqual(['{{ 6 * 7 }}']);
});

it('places an error in the included template that holds the block', async () => {
  const first = await compile("{% include 'part.j2' %}", { 'salt/part.j2': caller('a') + block('b', '\n{{ nope }}') });
  expect(namesIn(await follow(first))).toEqual([expect.stringMatching(/^part.j2:4:4: 'nope' is undefined/)]);
});

it('lets an inner block be called only from the one that holds it', async () => {
  expect(namesIn(await compile(caller('a') + block('outer', block('b', ''))))).toEqual([
    expect.stringContaining("'b' stands inside 'outer'"),
  ]);
});

it("takes the tag's limit before the setting's", async () => {
  const on = new ScratchTree(folder, 'delayed_repeat_limit: 5');
  const [plain, own] = [
    await compile(caller('a') + block('b', '')),
    await compile(caller('a') + block('b repeat_limit=2', '')),
  ];
  expect(namesIn(await follow(plain, { on, timesRendered: 4 }))).toEqual([]);
  expect(namesIn(await follow(own, { on, timesRendered: 2 }))).toEqual([expect.stringContaining('rendered 2 times')]);
});

describe('the cache', () => {
  it('reuses a render while all that it read is the same', async () => {
    const body = "{% from 'map.j2' import v %}x{{ prev_ret.out }}-{{ pillar.port }}-{{ v }}: test.nop";
    const first = await compile(caller('a') + block('b', body), { 'salt/map.j2': '{% set v = 1 %}' });
    const step = async (given) => [...namesIn(await follow(first, given)), reuses];
    expect(await step({ prevRet: '{out: 1, pid: 1}' })).toEqual(['x1-80-1', 0]);
    expect(await step({ prevRet: '{out: 1, pid: 2}' })).toEqual(['x1-80-1', 1]);
    expect(await step({ prevRet: 'out: 2' })).toEqual(['x2-80-1', 1]);
    expect(await step({ prevRet: 'out: 2', pillar: 'port: 81' })).toEqual(['x2-81-1', 1]);
    folder.write({ 'salt/map.j2': '{% set v = 22 %}' });
    expect(await step({ prevRet: 'out: 2' })).toEqual(['x2-80-22', 1]);
  });

  it('sees an edit of a block or a delayed file', async () => {
    for (const name of ['x', 'yy']) {
      const state = `${name}: test.nop`;
      expect(namesIn(await follow(await compile(caller('a') + block('b', state))))).toEqual([name]);
      expect(namesIn(await follow(await compile(caller('a', 'sls: d'), { 'salt/d.sls': state })))).toEqual([name]);
    }
  });

  it.each(["x{{ salt['host.count']() }}: test.nop", 'include: [other]'])(
    'does not keep %j, which asks the minion',
    async (body) => {
      const first = await compile(caller('a') + block('b', body), { 'salt/other.sls': 'o: test.nop' });
      for (const compiled of [await follow(first), await follow(first)]) expect(compiled.kind).toBe('catalog');
      expect(reuses).toBe(0);
    },
  );

  it("hands a scoped render its own caller's prev_ret, not that of the render which was reused", async () => {
    const inner = block('c scoped', 'x{{ outer.pid }}: test.nop');
    const first = await compile(
      caller('a') + block('b', `{% set outer = prev_ret %}${caller('m', 'block: c')}${inner}`),
    );
    for (const pid of [1, 2])
      expect(namesIn(await follow(await follow(first, { prevRet: `pid: ${pid}` })))).toEqual([`x${pid}`]);
    expect(reuses).toBe(1);
  });
});

describe('a scoped render', () => {
  it('gets from the record alone what host calls, chance and files gave its caller', async () => {
    const head = `{% from 'map.j2' import v %}{% macro now() %}{{ salt['host.count']() }}{% endmacro %}
{% set id = [v, salt['host.count'](), range(1000) | random] | join('-') %}`;
    const first = await compile(
      head + caller('x{{ id }}') + block('b scoped', 'x{{ id }}: test.nop\nn{{ now() }}: test.nop'),
      {
        'salt/map.j2': '{% set v = 1 %}',
      },
    );
    folder.write({ 'salt/map.j2': '{% set v = 22 %}', 'salt/s.sls': '' });
    expect(namesIn(await follow(first, { on: new ScratchTree(folder) }))).toEqual([...namesIn(first), 'n2']);
  });

  it('does not see what another changed', async () => {
    const body = '{% do seen.append(1) %}x{{ seen | length }}: test.nop';
    const first = await compile(`{% set seen = [] %}${caller('a')}${block('b scoped', body)}`);
    expect([namesIn(await follow(first)), namesIn(await follow(first))]).toEqual([['x1'], ['x1']]);
  });

  async function loop(head, body, rounds) {
    let compiled = await compile(head + caller('a') + block('b scoped repeat_limit=None', body));
    const sizes = [];
    while (sizes.length < rounds && compiled.scope)
      sizes.push((compiled = await follow(compiled)).scope?.record.length);
    return { names: namesIn(compiled), sizes };
  }

  it('hands plain variables down a loop exactly, in a record that does not grow', async () => {
    const head = "{% set a = {'n': 0, 1: (1.0,)} %}{% set same = a %}";
    const { names, sizes } = await loop(head, `{% do a.update(n=a.n + 1) %}${caller('"{{ same }}"')}`, 20);
    expect(names).toEqual(["{'n': 20, 1: (1.0,)}"]);
    expect(new Set(sizes).size).toBe(1);
  });

  it('hands a macro down a loop, with the variables that it uses', async () => {
    const head = '{% set seen = [] %}{% macro count() %}{{ seen | length }}{% endmacro %}';
    expect((await loop(head, `{% do seen.append(1) %}${caller('x{{ count() }}')}`, 4)).names).toEqual(['x4']);
  });

  it('refuses to hand a macro down for ever', async () => {
    const { names, sizes } = await loop('{% macro m() %}{% endmacro %}', caller('x'), Infinity);
    expect([sizes.length, ...names]).toEqual([201, expect.stringContaining('at most 200 scoped renders')]);
  });
});
