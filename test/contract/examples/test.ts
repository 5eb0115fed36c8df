import { watched, type Example } from '../example';

export const examples: Example[] = [
  { state: 'test.check_pillar {present: nothing}', outcome: 'fails without changes' },
  { state: 'test.configurable_test_state {result: false}', outcome: 'fails with changes' },
  { state: 'test.fail_with_changes', outcome: 'fails with changes' },
  { state: 'test.fail_without_changes', outcome: 'fails without changes' },
  { state: 'test.nop', outcome: 'succeeds without changes' },
  { state: 'test.nop {watch: [s0]}', ...watched },
  { state: 'test.show_notification {text: hello}', outcome: 'succeeds without changes' },
  { state: 'test.succeed_with_changes' },
  { state: 'test.succeed_without_changes', outcome: 'succeeds without changes' },
];
