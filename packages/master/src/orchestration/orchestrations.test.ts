import { setImmediate as nextTurn } from 'node:timers/promises';
import { Orchestrations } from './orchestrations';

const mockRunning = new Map();
jest.mock('./supervisor', () => ({
  supervise: ({ assignment: { jid } }) =>
    new Promise((resolve) => mockRunning.set(jid, resolve)).finally(() => mockRunning.delete(jid)),
}));

let orchestrations, refusals;
beforeEach(() => {
  mockRunning.clear();
  [orchestrations, refusals] = [new Orchestrations('program', new Map()), []];
});

async function start(name, count, context) {
  for (let number = 0; number < count; number++) {
    orchestrations.run({}, { jid: `${name}${number}`, ...context }).catch(({ message }) => refusals.push(message));
  }
  await nextTurn();
}
const unattended = { initiator: { startedBy: 'the schedule a' } };

test('of those that start by themselves 16 run, and 1,000 wait in their order', async () => {
  await start('own', 1017, unattended);
  expect([mockRunning.size, refusals]).toEqual([16, ['1000 orchestrations already wait their turn']]);
  orchestrations.stop('own16', 'it was cancelled');
  await nextTurn();
  mockRunning.get('own0')();
  await nextTurn();
  expect([mockRunning.size, [...mockRunning.keys()].at(-1), refusals.at(-1)]).toEqual([
    16,
    'own17',
    'it was cancelled',
  ]);
});

test("an operator's and a nested one do not wait, and 64 run in all", async () => {
  await start('own', 20, unattended);
  await start('nested', 1, { ...unattended, nesting: 1 });
  await start('typed', 48, { initiator: {} });
  expect([mockRunning.size, mockRunning.has('nested0')]).toEqual([64, true]);
  expect(refusals).toEqual(['64 orchestrations are already running']);
});
