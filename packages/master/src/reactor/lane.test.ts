import { Lane } from './lane';

function renderAll(tags, { acts }) {
  const batches = [];
  const lane = new Lane(async (events, onHostCall) => {
    batches.push(events.map(({ tag }) => tag).join(''));
    if (acts) onHostCall();
    if (events.some(({ tag }) => tag === 'x')) throw new Error('it ran away');
    return events.map(({ tag }) => ({ reactions: [tag], faults: [] }));
  });
  const results = Promise.all(
    [...tags].map((tag) => lane.add({ tag, data: new Map(), bytes: tag === 'L' ? 2 ** 21 : 1 })),
  );
  return results.then((all) => [batches, all.map(({ reactions }) => reactions[0] ?? '-').join('')]);
}

test('events that wait are rendered together, and a large one alone', async () => {
  expect(await renderAll('abcLd', { acts: false })).toEqual([['a', 'bc', 'L', 'd'], 'abcLd']);
});

test('an event that kills its render costs the others nothing', async () => {
  expect(await renderAll('abxc', { acts: false })).toEqual([['a', 'bxc', 'b', 'x', 'c'], 'ab-c']);
});

test('a render that has made a host call is not repeated', async () => {
  expect(await renderAll('abxc', { acts: true })).toEqual([['a', 'bxc'], 'a---']);
});
