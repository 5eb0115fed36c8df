import { reasonAgainstScratchRoot, ScratchRoot } from '../support/scratch-root';
import { allSucceeded, type Row } from './measure';

const FEW = 10;
const MANY = 1000;
const STATES_EACH = 3;

const tree = `{% for n in range(pillar.count) %}
staff{{ n }}:
  group.present: [gid: {{ 20000 + n }}]
  user.present: [gid: staff{{ n }}, groups: [staff{{ n }}], optional_groups: [none{{ n }}], maxdays: 90, createhome: False]
gone{{ n }}:
  user.absent: []
{% endfor %}
`;

const accountFiles = `for n in $(seq 0 ${MANY - 1}); do id=$((20000 + n))
  echo "staff$n:x:$id:$id::/:/bin/sh" >> /etc/passwd; echo "staff$n:x:$id:" >> /etc/group
  echo "staff$n:!:1:0:90:7:::" >> /etc/shadow
done`;

/** The scratch root numbers its own processes and threads, so two process ids tell how many came between them. */
async function tasksFor(count: number, root: ScratchRoot): Promise<number> {
  const before = Number(await root.sh('echo $$'));
  const results = JSON.stringify(await root.call('state.apply', 'accounts', `pillar={count: ${count}}`), null, 1);
  const after = Number(await root.sh('echo $$'));
  if (!allSucceeded(count * STATES_EACH)(results) || /"changes": \{[^}]/.test(results))
    throw new Error(`the accounts were not already right:\n${results.slice(0, 2000)}`);
  return after - before;
}

export async function accounts(): Promise<Row[] | string> {
  const reason = reasonAgainstScratchRoot();
  if (reason) return reason;
  const root = await ScratchRoot.create();
  try {
    root.write({ 'salt/accounts.sls': tree });
    await root.sh(accountFiles);
    const [few, many] = [await tasksFor(FEW, root), await tasksFor(MANY, root)];
    const work = `Processes and threads, no change: ${MANY} users / ${FEW} users`;
    return [{ work, figures: `${many} / ${few}`, value: many / few, unit: '×', bound: { atMost: 1.25 } }];
  } finally {
    await root.remove();
  }
}
