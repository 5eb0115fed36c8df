import { decode, dict, encode, float } from '@brine/core';
import { Commons } from './commons';

const arrived = (fields) => decode(encode(dict(fields)));

test('a fleet holds few copies of what its minions have alike, however much else they have', () => {
  const commons = new Commons();
  const fleet = Array.from({ length: 5000 }, (_, number) =>
    commons.mapping(arrived({ id: `web${number}`, ipv4: [`10.0.${number}`], cpu_flags: ['sse', 'avx'] })),
  );
  expect(new Set(fleet.map((grains) => grains.get('cpu_flags'))).size).toBeLessThan(5);
  expect(fleet[4999]).toEqual(dict({ id: 'web4999', ipv4: ['10.0.4999'], cpu_flags: ['sse', 'avx'] }));
});

test('values that a template could tell apart stay apart', () => {
  const commons = new Commons();
  const values = [[1], [float(1)], [true], ['1'], dict({ a: 1, b: 2 }), dict({ b: 2, a: 1 }), 'a', Buffer.from('a')];
  const shared = values.map((value) => commons.mapping(arrived({ value })).get('value'));
  expect(encode(shared).toString('hex')).toBe(encode(values).toString('hex'));
});
