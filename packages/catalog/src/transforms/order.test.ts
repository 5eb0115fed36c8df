import fc from 'fast-check';
import { orderTransforms } from './order';

const TYPES = ['a.x', 'a.y', 'b.x', 'c.x', 'd.x'];
const pattern = fc.oneof({ weight: 6, arbitrary: fc.constantFrom(...TYPES) }, fc.constantFrom('a.*', 'b.*', '*'));
const declared = fc.record({
  consumes: fc.array(pattern, { maxLength: 2 }),
  emits: fc.array(pattern, { maxLength: 2 }),
  priority: fc.option(fc.integer({ min: -10, max: 10 }), { nil: undefined }),
});
const sets = fc
  .tuple(fc.array(declared, { minLength: 1, maxLength: 7, size: 'max' }), fc.boolean())
  .map(([each, hasBuiltIn]) => [
    ...each.map((transform, index) => ({ ...transform, name: `t${index}`, hash: `h${index}` })),
    ...(hasBuiltIn ? [{ name: 'own', hash: '', consumes: ['c.x'], emits: ['a.x'], isBuiltIn: true }] : []),
  ]);
const RUNS = { seed: 6, numRuns: 500 };

// The rules, stated again on whole sets of types and with no graph walk in common with the code.
const expand = (patterns) =>
  TYPES.filter((type) => patterns.some((each) => new RegExp(`^${each.replace('*', '.*')}$`).test(type)));
const feeds = (from, to) => from !== to && expand(from.emits).some((type) => expand(to.consumes).includes(type));
function leadsTo(from, to, among) {
  return (
    feeds(from, to) ||
    among.some(
      (via) =>
        feeds(from, via) &&
        leadsTo(
          via,
          to,
          among.filter((each) => each !== via),
        ),
    )
  );
}
const shareCycle = (one, other, among) => one !== other && leadsTo(one, other, among) && leadsTo(other, one, among);
const pairsOf = (items) => items.flatMap((one) => items.map((other) => [one, other]));

function attempt(transforms) {
  try {
    return orderTransforms(transforms);
  } catch (error) {
    return error.message;
  }
}

it('obeys the types, settles cycles by priority, and refuses the others by name', () => {
  const seen = { refused: 0, settled: 0, builtInCycles: 0 };
  fc.assert(
    fc.property(sets, (all) => {
      const written = all.filter(({ isBuiltIn }) => !isBuiltIn);
      const rivals = pairsOf(written).filter(([one, other]) => shareCycle(one, other, written));
      const unsettled = rivals.filter(([one, other]) => one.priority === undefined || one.priority === other.priority);
      const order = attempt(all);
      if (unsettled.length > 0) {
        seen.refused++;
        expect(unsettled.some((pair) => pair.every(({ name }) => order.includes(`'${name}'`)))).toBe(true);
        return;
      }
      expect(new Set(order)).toEqual(new Set(all));
      expect(order).toHaveLength(all.length);
      const isBefore = (one, other) => order.indexOf(one) < order.indexOf(other);
      for (const [one, other] of rivals) expect(isBefore(one, other)).toBe(one.priority < other.priority);
      seen.settled += Number(rivals.length > 0);
      for (const [from, to] of pairsOf(all)) {
        const among = from.isBuiltIn || to.isBuiltIn ? all : written;
        if (feeds(from, to) && !shareCycle(from, to, among)) expect(isBefore(from, to)).toBe(true);
        if (!from.isBuiltIn || !shareCycle(from, to, all)) continue;
        seen.builtInCycles++;
        const feedsNegative = written.some((each) => each.priority < 0 && leadsTo(to, each, written));
        if (to.priority < 0) expect(isBefore(to, from)).toBe(true);
        else if (!feedsNegative) expect(isBefore(from, to)).toBe(true);
      }
    }),
    RUNS,
  );
  expect(Math.min(...Object.values(seen))).toBeGreaterThan(15);
});

it('depends neither on the order of loading nor on names', () => {
  const shuffled = sets.chain((all) => fc.tuple(fc.constant(all), fc.shuffledSubarray(all, { minLength: all.length })));
  const hashes = (order) => (typeof order === 'string' ? 'refused' : order.map(({ hash }) => hash));
  fc.assert(
    fc.property(shuffled, ([all, reloaded]) => {
      expect(attempt(reloaded)).toEqual(attempt(all));
      const renamed = reloaded.map((transform, index) => ({ ...transform, name: `t${index}` }));
      expect(hashes(attempt(renamed))).toEqual(hashes(attempt(all)));
    }),
    RUNS,
  );
});

it('shows how a cycle comes about', () => {
  const one = { name: 'one', hash: '1', consumes: ['a.x'], emits: ['b.x'], priority: 5 };
  const two = { name: 'two', hash: '2', consumes: ['b.*'], emits: ['a.x'] };
  expect(attempt([two, one]).split('\n').slice(1)).toEqual([
    "  'one' (priority 5) emits b.x for 'two'",
    "  'two' (no priority) emits a.x for 'one'",
  ]);
});
