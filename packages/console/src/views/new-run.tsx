import { useState } from 'preact/hooks';
import { useLocation } from 'preact-iso/router';
import { addressOf } from '../addresses';
import { ApiFault, useApi } from '../api';
import { useAction } from '../asking';
import { Fault } from '../parts/notices';
import { Page } from '../parts/page';
import { Names } from '../parts/paging';
import { Steps } from '../parts/steps';
import { TargetBox, TargetFault, useMatches } from '../parts/target';
import { counted } from '../words';

export function NewRunView() {
  const api = useApi();
  const { query, route } = useLocation();
  const matches = useMatches();
  const { isBusy, fault, perform } = useAction();
  const [states, setStates] = useState(query.states ?? '');
  const [saltenv, setSaltenv] = useState(query.saltenv ?? '');
  const minions = matches.fault ? undefined : matches.answer?.minions;

  /** `target` is what the box holds now, which the address may not yet. */
  async function dryRun(target: string): Promise<void> {
    const names = states.split(/[\s,]+/).filter(Boolean);
    if (target === '') throw new ApiFault('give a target, such as * for every minion');
    // The API would read `pillar=...` as an argument, and run the highstate with it.
    if (states.includes('=')) throw new ApiFault('the states are names of SLS files, and hold no =');
    const kwarg = { test: true, saltenv: saltenv.trim() || undefined };
    const jid = await api.start({
      tgt: target,
      fun: 'state.apply',
      arg: names.length > 0 ? [names.join()] : [],
      kwarg,
    });
    // Going back finds the form as it was sent.
    history.replaceState(null, '', addressOf(['run'], { target, states, saltenv }));
    route(addressOf(['jobs', jid]));
  }

  return (
    <Page title="Run" actions={<Steps current="Dry run" />}>
      <form
        class="card form"
        onSubmit={(event) => {
          event.preventDefault();
          const target = new FormData(event.currentTarget).get('target');
          perform(() => dryRun(typeof target === 'string' ? target.trim() : ''));
        }}
      >
        <label>
          Target
          <TargetBox matches={matches} />
        </label>
        <TargetFault matches={matches} />
        {minions && (
          <p class="matches">
            <span class="quiet" role="status">
              {minions.length === 0 ? 'No minion matches' : `Matches ${counted(minions.length, 'minion')}`}
            </span>
            <Names key={matches.target} minions={minions} first={16} addressOf={(id) => addressOf(['fleet', id])} />
          </p>
        )}
        <div class="pair">
          <CodeField label="States" placeholder="All that the top file assigns" value={states} onInput={setStates} />
          <CodeField label="Environment" placeholder="Each minion’s own" value={saltenv} onInput={setSaltenv} />
        </div>
        <Fault fault={fault} />
        <p class="submit">
          <button class="primary" aria-busy={isBusy}>
            Start the dry run
          </button>
          <span class="quiet">It applies nothing. You review what would change, and can then apply that plan.</span>
        </p>
      </form>
    </Page>
  );
}

function CodeField(props: { label: string; placeholder: string; value: string; onInput: (value: string) => void }) {
  return (
    <label>
      {props.label}
      <input
        class="code"
        autocomplete="off"
        autocapitalize="off"
        spellcheck={false}
        placeholder={props.placeholder}
        value={props.value}
        onInput={({ currentTarget }) => props.onInput(currentTarget.value)}
      />
    </label>
  );
}
