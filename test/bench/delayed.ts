import { MINION, withFleet } from './fleets';
import { allSucceeded, ratioRow, type Row } from './measure';

const RENDERS = 100;
const ROUNDS = 9;

/** Each caller's block reads its return, and a scoped one a variable of the template too. */
function callers(options: string, variable: string): string {
  return `{% set site = 'north' %}
{% for number in range(${RENDERS}) %}
caller-{{ number }}:
  test.succeed_with_changes:
    - delayed_render:
      - block: follow
{% endfor %}
#!delayed_block follow delayed_repeat_limit=${RENDERS} ${options}
after-{{ prev_ret.name }}-{{ ${variable} }}:
  test.succeed_without_changes
#!end_delayed_block
`;
}

export function delayed(): Promise<Row[]> {
  const files = { 'salt/plain.sls': callers('', 'grains.id'), 'salt/scoped.sls': callers('scoped', 'site') };
  return withFleet({ files }, async (fleet) => {
    const ping = { run: () => fleet.salt(MINION, 'test.ping'), isRight: (stdout: string) => stdout.includes('True') };
    const rows: Row[] = [];
    for (const sls of ['plain', 'scoped']) {
      const run = {
        run: () => fleet.salt('--out=json', MINION, 'state.apply', sls),
        isRight: allSucceeded(2 * RENDERS),
      };
      rows.push(await ratioRow(`${RENDERS} ${sls} delayed renders / test.ping`, ROUNDS, [run, ping], { atMost: 10 }));
    }
    return rows;
  });
}
