import { MasterList } from './master-list';

const [a, b, c] = ['a', 'b', 'c'].map((host) => ({ host, port: 4506, keyPort: 4505 }));

test('the order is the one written, with the latest master last', () => {
  const list = new MasterList([a, b, c], false);
  const rounds = [list.round];
  for (const master of [a, b]) {
    list.noteJoined(master);
    rounds.push(list.round);
  }
  expect(rounds).toEqual([
    [a, b, c],
    [b, c, a],
    [a, c, b],
  ]);
});

test('a shuffled list comes in every order', () => {
  const orders = Array.from({ length: 500 }, () =>
    new MasterList([a, b, c], true).round.map(({ host }) => host).join(''),
  );
  expect([...new Set(orders)].sort()).toEqual(['abc', 'acb', 'bac', 'bca', 'cab', 'cba']);
});

test('a master that is alone is never hurried, even if it is listed twice', () => {
  const list = new MasterList([a, { ...a }], false);
  expect([list.round, list.patienceWith(a)]).toEqual([[a], {}]);
});

test('patience grows with the master that was too slow, until the minion has a master again', () => {
  const list = new MasterList([a, b], false);
  list.noteTooSlow(a);
  list.noteTooSlow(a);
  const first = { hello: 3000, join: 15_000 };
  expect([list.patienceWith(a), list.patienceWith(b)]).toEqual([{ hello: 27_000, join: 135_000 }, first]);
  list.noteJoined(b);
  expect(list.patienceWith(a)).toEqual(first);
});
