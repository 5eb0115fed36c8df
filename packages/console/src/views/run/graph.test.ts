import fc from 'fast-check';
import { draw } from './layout';
import { Relations } from './relations';

const relationsOf = (stateCount, links, groups = []) =>
  new Relations({
    states: Array.from({ length: stateCount }, () => ({})),
    requisites: { links: links.map(([needed, kind, needing]) => ({ needed, kind, needing })), groups },
  });

it('spells out groups within groups, on either side of a state', () => {
  const relations = relationsOf(
    6,
    [
      [~1, 'require', 3],
      [2, 'watch', 3],
      [3, 'listen', ~2],
    ],
    [
      [0, 1],
      [~0, 2],
      [4, 5],
    ],
  );
  expect(Object.fromEntries(relations.neighbours(3, 'needed'))).toEqual({ require: [0, 1, 2], watch: [2] });
  expect(Object.fromEntries(relations.neighbours(3, 'needing'))).toEqual({ listen: [4, 5] });
  expect(Object.fromEntries(relations.neighbours(0, 'needing'))).toEqual({ require: [3] });
  expect(Object.fromEntries(relations.neighbours(5, 'needed'))).toEqual({ listen: [3] });
});

it('finds the nearest states of a long chain', () => {
  const chain = Array.from({ length: 9999 }, (_, index) => [index, 'require', index + 1]);
  expect(relationsOf(10_000, chain).nearest(5000, 5).sort()).toEqual([4998, 4999, 5000, 5001, 5002]);
});

it('draws whatever links a minion sends, with no two nodes on top of each other', () => {
  const reference = fc.integer({ min: -4, max: 9 });
  const links = fc.array(fc.tuple(reference, fc.constantFrom('require', 'watch'), reference), {
    minLength: 1,
    maxLength: 20,
  });
  const groups = fc.array(fc.array(reference, { maxLength: 4 }), { maxLength: 3 });
  const property = fc.property(links, groups, (...outline) => {
    const relations = relationsOf(8, ...outline);
    const { linked } = relations;
    const { nodes, edges } = draw(
      linked,
      linked.flatMap((node) => relations.linksInto(node)),
    );
    const overlaps = (a, b) =>
      a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
    expect(nodes.filter((a) => nodes.some((b) => a !== b && overlaps(a, b)))).toEqual([]);
    expect(edges.filter(({ path }) => path.includes('NaN'))).toEqual([]);
    expect([...relations.neighbours(0, 'needed').values()].flat().filter((state) => state >= 8)).toEqual([]);
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});
