import { cannot } from '@brine/functions';
import fc from 'fast-check';
import { byId, TestHost } from './run.fixture';

let host;
beforeEach(() => {
  host = new TestHost();
});

const TARGETS = ['right same', 'change moved', 'fail bad', 'botch botched', 'change passed {onchanges: [same]}'];

describe.each([false, true])('with dryRun %s', (dryRun) => {
  it.each([
    ['require: [same, passed]', 'runs'],
    ['require: [same, botched]', "its require on 't: botched' (s.sls:4) failed"],
    ['require_any: [bad, same]', 'runs'],
    ['require_any: [bad, passed]', "its require_any on 't: bad' (s.sls:3) failed"],
    ['watch: [bad, botched]', "its watch on 't: bad' (s.sls:3), 't: botched' (s.sls:4) failed"],
    ['onchanges: [same, moved]', 'runs'],
    ['onchanges: [same]', 'none of its onchanges targets changed'],
    ['onchanges: [same], onchanges_any: [bad, moved]', 'runs'],
    ['onchanges_any: [same, botched]', "its onchanges_any on 't: botched' (s.sls:4) failed"],
    ['onfail: [same, botched]', 'runs'],
    ['onfail: [moved]', 'none of its onfail targets failed'],
    ['onfail_all: [bad, botched]', 'runs'],
    ['onfail_all: [bad, same]', 'not all of its onfail targets failed'],
    ['onfail: [bad], onchanges: [same]', 'none of its onchanges targets changed'],
    ['prereq: [same]', 'none of its prereq targets is about to change'],
    ['prereq: [same, moved]', 'runs'],
    ['require: [mooved]', "its require names 'mooved', which matches no state in this run; did you mean 't: moved'?"],
  ])('%s: %s', async (requisites, outcome) => {
    const { x } = byId(await host.run([...TARGETS, `change x {${requisites}}`], { dryRun }));
    const comment = dryRun ? 'would apply' : 'applied';
    expect(x.comment).toBe(outcome === 'runs' ? comment : `The state was not run: ${outcome}`);
    expect(x.result === false).toBe(outcome.startsWith('its'));
    expect(x.__state_ran__).toBe(outcome === 'runs' ? undefined : false);
  });
});

it('reacts to a watch only when the own plan changes nothing, and to a listen always and last', async () => {
  host.define('both', { plan: ({ name }) => host.change(name), react: ({ name }) => host.change(`react ${name}`) });
  const report = await host.run([
    'both listener {listen: [a, b]}',
    'change a',
    'both busy {watch: [a]}',
    'wait idle {watch: [a]}',
    'right plain {watch: [a]}',
    'change b',
  ]);
  expect(host.log).toEqual(['listener', 'a', 'busy', 'react idle', 'b', 'react listener']);
  expect(report.results.at(-1).key).toBe('t_|-listener_listener_|-listener_|-mod_watch');
});

it('lets a reaction replace a plan that cannot be made, and warns of that', async () => {
  host.define('stuck', { plan: () => cannot('stuck'), react: ({ name }) => host.change(name) });
  const { x } = byId(await host.run(['change a', 'stuck x {watch: [a]}']));
  expect(x).toMatchObject({ result: true, warnings: [expect.stringContaining('stuck')] });
});

it('fails the run at its end for a listener that has no reaction or no target', async () => {
  const report = await host.run(['change a', 'right deaf {listen: [a]}', 'wait lost {listen: [t: nowhere]}']);
  expect(byId(report)).toMatchObject({
    deaf: { result: true },
    lost: { result: true },
    listener_deaf: { result: false, comment: expect.stringContaining('has no reaction') },
    listener_lost: { result: false, comment: expect.stringContaining("'t: nowhere'"), __source__: 's.sls:3' },
  });
  expect(report.succeeded).toBe(false);
});

it('throws a probe away, and plans again after the prereq has run', async () => {
  host.define('code', { plan: () => host.change(`code planned after ${host.log.length}`) });
  await host.run(['code code', 'change drain {prereq: [code]}']);
  expect(host.log).toEqual(['drain', 'code planned after 1']);
});

it("counts a target's reaction as a coming change, and holds the target back when its prereq fails", async () => {
  const report = await host.run(['botch drain {prereq: [web]}', 'wait web {watch: [conf]}', 'change conf']);
  expect(host.log).toEqual(['conf', 'drain']);
  expect(byId(report).web.comment).toContain("not run: it must be preceded by 't: drain' (s.sls:1), which failed");
});

it.each([
  ['change h {onfail: [a], onfail_stop: False}', true],
  ['botch h {onfail: [a], onfail_stop: False}', false],
  ['change h {onfail: [a]}', false],
])('with the handler %s, the success of the run is %s', async (handler, succeeded) => {
  expect((await host.run(['fail a', handler])).succeeded).toBe(succeeded);
});

it.each(['require', 'prereq'])('runs a chain of 10,000 joined by %s', async (kind) => {
  const links = Array.from({ length: 9_999 }, (_, index) => `change s${index} {${kind}: [s${index + 1}]}`);
  await host.run([...links, 'change s9999']);
  expect(host.log).toHaveLength(10_000);
  expect(host.log[0]).toBe(kind === 'require' ? 's9999' : 's0');
});

describe('over random graphs', () => {
  const forms = ['require', 'require_any', 'watch', 'onchanges', 'require_in', 'watch_in', 'onchanges_in'];
  const graphs = fc.integer({ min: 1, max: 8 }).chain((size) => {
    const node = fc.nat(size - 1);
    const edge = fc.record({ from: node, to: node, form: fc.constantFrom(...forms), isGlob: fc.boolean() });
    return fc.record({
      parallel: fc.array(fc.boolean(), { minLength: size, maxLength: size }),
      edges: fc.array(edge, { maxLength: size + 2 }),
    });
  });

  function linesOf({ parallel, edges }) {
    return parallel.map((isParallel, index) => {
      const targets = (form) => edges.filter((edge) => edge.from === index && edge.form === form);
      const written = ({ to, isGlob }) => (isGlob ? `'s[${to}]'` : `s${to}`);
      const lists = forms.map((form) => `${form}: [${targets(form).map(written).join(', ')}]`);
      return `slow s${index} {parallel: ${isParallel}, ${lists.join(', ')}}`;
    });
  }

  const orderings = ({ edges }) => edges.map(({ from, to, form }) => (form.endsWith('_in') ? [from, to] : [to, from]));

  function hasCycle(pairs) {
    const inner = pairs.filter(([before]) => pairs.some(([, after]) => after === before));
    return inner.length === pairs.length ? pairs.length > 0 : hasCycle(inner);
  }

  it('a cycle is always reported, and otherwise each state runs once, after its requisites have ended', async () => {
    const seen = { cyclic: 0, acyclic: 0 };
    const property = fc.asyncProperty(graphs, async (graph) => {
      const host = new TestHost();
      host.define('slow', {
        plan({ name }) {
          host.log.push(`start ${name}`);
          return host.change(name, true, () => new Promise(setImmediate));
        },
      });
      const isCyclic = hasCycle(orderings(graph));
      seen[isCyclic ? 'cyclic' : 'acyclic']++;
      if (isCyclic) return expect(() => host.run(linesOf(graph))).toThrow('cycle');
      await host.run(linesOf(graph));
      expect([...host.log].sort()).toEqual(graph.parallel.flatMap((_, i) => [`s${i}`, `start s${i}`]).sort());
      for (const [before, after] of orderings(graph)) {
        expect(host.log.indexOf(`s${before}`)).toBeLessThan(host.log.indexOf(`start s${after}`));
      }
    });
    await fc.assert(property, { seed: 1, numRuns: 400 });
    expect(Math.min(seen.cyclic, seen.acyclic)).toBeGreaterThan(100);
  });

  it('a dry run applies nothing, and predicts the results and changes of the real run', async () => {
    const kinds = ['require', 'require_any', 'watch', 'watch_any', 'onchanges', 'onfail', 'onfail_all', 'listen'];
    const state = fc.record({
      fun: fc.constantFrom('right', 'change', 'fail', 'botch', 'wait'),
      requisites: fc.dictionary(fc.constantFrom(...kinds), fc.array(fc.nat(), { maxLength: 2 }), { maxKeys: 2 }),
      hasPrereq: fc.boolean(),
    });
    const property = fc.asyncProperty(fc.array(state, { minLength: 1, maxLength: 8 }), async (states) => {
      const lines = states.flatMap(({ fun, requisites, hasPrereq }, index) => {
        const earlier = (targets) => (index === 0 ? '' : targets.map((target) => `s${target % index}`).join(', '));
        const lists = Object.entries(requisites).map(([kind, targets]) => `${kind}: [${earlier(targets)}]`);
        return [
          `${fun} s${index} {${lists.join(', ')}}`,
          ...(hasPrereq ? [`change p${index} {prereq: [s${index}]}`] : []),
        ];
      });
      const host = new TestHost();
      const view = ({ results }, ...names) => results.map(({ key, fields }) => [key, names.map((n) => fields.get(n))]);
      const predicted = view(await host.run(lines, { dryRun: true }), 'presult', 'pchanges');
      expect(host.log).toEqual([]);
      expect(view(await host.run(lines), 'result', 'changes')).toEqual(predicted);
    });
    await fc.assert(property, { seed: 1, numRuns: 300 });
  });
});
