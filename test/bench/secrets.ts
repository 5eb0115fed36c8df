import { withFleet } from './fleets';
import { allSucceeded, occurrences, ratioRow, type Row, type Timed } from './measure';

const STATES = `{% for secret in pillar[grains.kind] %}
use-{{ secret }}: test.succeed_with_changes
{% endfor %}`;

/** They begin alike, which is the worst case for the search. */
const PILLAR = `{{ grains.kind }}:
{% for number in range(grains.size) %}
- sk_live_{{ (number | string | sha256)[:24] }}
{% endfor %}`;

/** Masterless, so that every run builds its search anew. */
export function secrets(): Promise<Row[]> {
  const files = { 'salt/use.sls': STATES, 'pillar/top.sls': "base: {'*': [set]}", 'pillar/set.sls': PILLAR };
  return withFleet({ files }, async (fleet) => {
    const run = (size: number, kind: 'marked' | 'plain'): Timed => {
      const name = `${kind}-${size}`;
      const settings = { file_client: 'local', secret_pillar: ['marked'], grains: { size, kind } };
      fleet.configureMinion(name, { ...fleet.roots, ...settings });
      return {
        run: () => fleet.saltCall(name, '--out=json', 'state.apply', 'use'),
        isRight: (stdout) =>
          allSucceeded(size)(stdout) && (occurrences(stdout, 'sk_live') === 0) === (kind === 'marked'),
      };
    };
    return [
      await ratioRow('500 states that each show a secret, over the same unmarked', 5, [
        run(500, 'marked'),
        run(500, 'plain'),
      ]),
      await ratioRow('5,000 such states and secrets, over 500', 5, [run(5000, 'marked'), run(500, 'marked')], {
        atMost: 12,
      }),
    ];
  });
}
