import { addressOf, useQuery } from '../../addresses';
import type { RunState } from '../../answers';
import { Badge, Mark } from '../../parts/outcomes';
import { Facts } from '../../parts/page';
import { Report } from '../../parts/text';
import { figure, lasting } from '../../words';
import { DELAYED, type Relations } from './relations';

const MOST_LISTED = 30;

export function StatePanel(props: { states: readonly RunState[]; selected: number; relations: Relations }) {
  const { states, selected, relations } = props;
  const state = states[selected];
  if (!state) return null;
  const { id, fun, name, outcome, source, start, duration, jid, transforms } = state;
  const [before, after] = [relations.neighbours(selected, 'needed'), relations.neighbours(selected, 'needing')];
  return (
    <section class="card panel" aria-label="The selected state">
      <header>
        <h2>{id}</h2>
        <Badge outcome={outcome} />
      </header>
      <Facts
        facts={{
          Function: <code>{fun}</code>,
          Name: name !== id && <code>{name}</code>,
          'Written at': source && <code>{source}</code>,
          Took: `${lasting(duration)}, from ${lasting(start)} into the run`,
          Job: jid && <a href={addressOf(['jobs', jid])}>{jid}</a>,
        }}
      />
      <div class="report">
        <Report {...state} />
      </div>
      {transforms.length > 0 && (
        <div>
          <h3>Transforms</h3>
          <ul>
            {transforms.map((transform) => (
              <li key={transform.name}>
                <code>{transform.name}</code> <span class="quiet">{deedOf(transform)}</span>
              </li>
            ))}
          </ul>
        </div>
      )}
      <Neighbours title="Depends on" byKind={before} delayedAs="called by" states={states} />
      <Neighbours title="Leads to" byKind={after} delayedAs="delayed" states={states} />
    </section>
  );
}

function deedOf({ isMaker, args }: RunState['transforms'][number]): string {
  if (isMaker) return 'made this state';
  return args.length > 0 ? `changed ${args.join(', ')}` : 'changed no argument';
}

function Neighbours(props: {
  title: string;
  byKind: Map<string, number[]>;
  delayedAs: string;
  states: readonly RunState[];
}) {
  const { amended } = useQuery();
  const all = [...props.byKind].flatMap(([kind, indexes]) => indexes.map((index) => ({ kind, index })));
  if (all.length === 0) return null;
  return (
    <div>
      <h3>{props.title}</h3>
      <ul class="neighbours" aria-label={props.title}>
        {all.slice(0, MOST_LISTED).map(({ kind, index }) => {
          const state = props.states[index];
          return (
            state && (
              <li key={`${kind} ${index}`}>
                <span class="quiet">{kind === DELAYED ? props.delayedAs : kind}</span>{' '}
                <a href={amended({ state: String(index) })}>
                  <Mark outcome={state.outcome} /> {state.id}
                </a>
              </li>
            )
          );
        })}
      </ul>
      {all.length > MOST_LISTED && <p class="quiet">and {figure(all.length - MOST_LISTED)} more</p>}
    </div>
  );
}
