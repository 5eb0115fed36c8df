import { useState } from 'preact/hooks';
import { addressOf } from '../../addresses';
import type { Form, Group } from '../../answers';
import { Badge, Mark, toneOf } from '../../parts/outcomes';
import { Names } from '../../parts/paging';
import { Lines, Report } from '../../parts/text';
import { counted, figure, sentence } from '../../words';

const FIRST_STATES = 25;
const MORE_STATES = 200;

interface GroupProps {
  readonly jid: string;
  readonly onMoreForms: () => void;
}

/** Minions to which the same happened. Of their states, those that failed come first. */
export function GroupCard({ group, ...common }: GroupProps & { group: Group }) {
  const { outcome, minions, reason, value } = group;
  const [most, setMost] = useState(FIRST_STATES);
  const rank = (state: Group['states'][number]): number => Number(toneOf(state.outcome) !== 'bad');
  const states = group.states.toSorted((a, b) => rank(a) - rank(b));
  const title = counted(minions.length, 'minion');
  return (
    <section class="card group" aria-label={`${title} ${outcome}`}>
      <header>
        <Badge outcome={outcome} />
        <h2>{title}</h2>
        <Names minions={minions} first={10} addressOf={(minion) => addressOf(['jobs', common.jid, minion])} />
      </header>
      {reason && <p class="entry quiet">{sentence(reason)}</p>}
      {value !== undefined && (
        <div class="entry">{value === '' ? <span class="quiet">An empty text</span> : <Lines text={value} />}</div>
      )}
      {states.slice(0, most).map((state, index) => (
        <StateEntry key={index} state={state} {...common} />
      ))}
      {states.length > most && (
        <p class="entry">
          <button class="plain" onClick={() => setMost(most + MORE_STATES)}>
            Show more of {counted(states.length, 'state')}
          </button>
        </p>
      )}
    </section>
  );
}

/** One that was held back starts folded, which leaves the cause to be read. */
function StateEntry({ state, jid, onMoreForms }: GroupProps & { state: Group['states'][number] }) {
  const { id, fun, outcome, isHeldBack, forms, formCount } = state;
  const verdict = outcome === 'uncertain' ? 'would run, result unknown' : outcome;
  return (
    <details class="entry" open={!isHeldBack}>
      <summary>
        <Mark outcome={outcome} />
        <strong>{id}</strong>
        <code class="quiet">{fun}</code>
        <span class={`verdict ${isHeldBack ? 'absent' : toneOf(outcome)}`}>{isHeldBack ? 'held back' : verdict}</span>
        <code class="quiet source">{forms[0]?.source}</code>
      </summary>
      {forms.map((form) => (
        <div key={form.minions[0]} class="report">
          {formCount > 1 && <Where form={form} jid={jid} />}
          {form.name !== id && !form.comment.includes(form.name) && <code class="comment">{form.name}</code>}
          <Report {...form} />
        </div>
      ))}
      {formCount > forms.length && (
        <p class="report">
          <button class="plain" onClick={onMoreForms}>
            Show more of its {counted(formCount, 'form')}
          </button>
        </p>
      )}
    </details>
  );
}

function Where({ form: { minions, minionCount }, jid }: { form: Form; jid: string }) {
  return (
    <p class="where quiet">
      On <Names minions={minions} first={minions.length} addressOf={(minion) => addressOf(['jobs', jid, minion])} />
      {minionCount > minions.length && ` and ${figure(minionCount - minions.length)} more`}
    </p>
  );
}
