import { useMemo, useState } from 'preact/hooks';
import { useAnswer } from '../../asking';
import { Empty, Loaded } from '../../parts/notices';
import { Mark, toneOf } from '../../parts/outcomes';
import { counted, shortened } from '../../words';
import type { Drawing } from './layout';
import { DELAYED, type Link, type Relations } from './relations';
import { optionOf, useListBox, type Selection } from './selection';

/** The layout's cost grows much faster than the graph, and so does the reader's. */
const MOST_NODES = 80;
const MOST_LINKS = 240;
const NODES_IN_EXCERPT = 20;
const LONGEST_LABEL = 18;

export function Graph({ relations, ...selection }: Selection & { relations: Relations }) {
  const { states, selected } = selection;
  const linked = useMemo(() => relations.linked, [relations]);
  const [nodes, links] = partToDraw(relations, linked, selected);
  const asked = useAnswer(nodes.join(), async () => (await import('./layout')).draw(nodes, links));
  if (linked.length === 0)
    return <Empty title="No links to draw">No state of this run is known to depend on another.</Empty>;

  const left = states.length - nodes.filter((node) => node >= 0).length;
  const remark =
    nodes.length < linked.length
      ? `The run is too large to draw whole. This is what lies nearest to the selected state, without ${counted(left, 'other')}.`
      : `An arrow without a name is a require.${left > 0 ? ` Left out: ${counted(left, 'state')} with no links.` : ''}`;
  return <Loaded asked={asked}>{(drawing) => <Picture drawing={drawing} remark={remark} {...selection} />}</Loaded>;
}

function partToDraw(relations: Relations, linked: readonly number[], selected: number): [number[], Link[]] {
  const among = (chosen: readonly number[]): [number[], Link[]] => {
    const nodes = new Set(chosen.toSorted((a, b) => a - b));
    return [[...nodes], [...nodes].flatMap((node) => linksToDraw(relations.linksInto(node), nodes))];
  };
  const whole = linked.length <= MOST_NODES && among(linked);
  return whole && whole[1].length <= MOST_LINKS ? whole : among(relations.nearest(selected, NODES_IN_EXCERPT));
}

/** A delayed state that needs a later state than its caller already stands under that caller. */
function linksToDraw(into: readonly Link[], nodes: ReadonlySet<number>): Link[] {
  const links = into.filter(({ needed }) => nodes.has(needed));
  return links.filter(({ kind, needed: caller }) => kind !== DELAYED || links.every(({ needed }) => needed <= caller));
}

function Picture({ drawing, remark, ...selection }: Selection & { drawing: Drawing; remark: string }) {
  const { width, height, nodes, edges } = drawing;
  const { states, selected } = selection;
  const [isFitted, setFitted] = useState(width < 1100);
  const box = useListBox(
    nodes.map(({ node }) => node).filter((node) => node >= 0),
    selection,
  );
  return (
    <div class="card graph">
      <div class="canvas" aria-label="Requisite graph" {...box}>
        <svg
          class={isFitted ? 'fitted' : undefined}
          role="presentation"
          width={width}
          height={height}
          viewBox={`0 0 ${width} ${height}`}
        >
          <marker
            id="arrow"
            viewBox="0 0 8 8"
            refX={8}
            refY={4}
            markerWidth={7}
            markerHeight={7}
            markerUnits="userSpaceOnUse"
            orient="90"
          >
            <path d="M0 .5L8 4 0 7.5z" />
          </marker>
          {edges.map(({ needed, needing, path, label, labelAt, isDelayed }) => (
            <g
              key={`${needed} ${needing}`}
              class="edge"
              data-near={needed === selected || needing === selected}
              aria-hidden="true"
            >
              <path
                d={path}
                class={isDelayed ? 'delayed' : undefined}
                marker-end={needing >= 0 ? 'url(#arrow)' : undefined}
              />
              {label && <text {...labelAt}>{label}</text>}
            </g>
          ))}
          {nodes.map(({ node, x, y, ...size }) => {
            const state = states[node];
            if (!state) return <rect key={node} class="junction" x={x} y={y} {...size} rx={4} />;
            const { id, fun, outcome, caller } = state;
            return (
              <g
                key={node}
                class={`node ${toneOf(outcome)}`}
                transform={`translate(${x} ${y})`}
                {...optionOf(node, selection)}
              >
                <title>{`${id} (${fun}) ${outcome}`}</title>
                <rect {...size} rx={7} class={caller === undefined ? undefined : 'delayed'} />
                <Mark outcome={outcome} x={10} y={9} />
                <text x={30} y={20}>
                  {shortened(id, LONGEST_LABEL)}
                </text>
                <text x={30} y={36} class="fun">
                  {shortened(fun, LONGEST_LABEL)}
                </text>
              </g>
            );
          })}
        </svg>
      </div>
      <footer>
        <span class="quiet">{remark}</span>
        <button class="plain" onClick={() => setFitted(!isFitted)}>
          {isFitted ? 'Actual size' : 'Fit'}
        </button>
      </footer>
    </div>
  );
}
