import { decodeAs, encode, outlineSchema } from '@brine/core';
import { Outliner } from './outliner';
import { TestHost } from './run.fixture';

async function outlineOf(lines, options) {
  const outliner = new Outliner();
  await new TestHost().run(lines, { outliner, ...options });
  return decodeAs(outlineSchema, encode(outliner.finish((name) => name)));
}

it('knows states by the order in which they ran, not that in which they were written', async () => {
  const { lines, links } = await outlineOf(['right a {require: [c]}', 'right b', 'change c']);
  expect(lines).toEqual([3, 1, 2]);
  expect(links).toEqual(new Map([['require', [0, 1]]]));
});

it('leaves out the states that never had a turn', async () => {
  const lines = ['right a', 'fail b {require: [a]}', 'right c {require: [b]}'];
  const { files, links } = await outlineOf(lines, { failhard: true });
  expect([files.length, links]).toEqual([2, new Map([['require', [0, 1]]])]);
});

it('costs a few bytes a state, even when each of many states requires many', async () => {
  const many = (line) => Array.from({ length: 500 }, (_, number) => line(number));
  const outline = await outlineOf([
    ...many((n) => `right pkg${n}`),
    ...many((n) => `right app${n} {require: [t: pkg*]}`),
  ]);
  expect(outline.groups.map((members) => members.length)).toEqual([500]);
  expect(outline.links.get('require')).toHaveLength(2 * 500);
  expect(encode(outline).length).toBeLessThan(10 * 1000);
});
