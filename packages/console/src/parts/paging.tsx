import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { useQuery } from '../addresses';
import { figure, inNaturalOrder } from '../words';

const ROWS_A_PAGE = 100;
const MORE_NAMES = 500;

/** The page of `rows` that the address names, so that no table is longer than a browser draws at once. */
export function usePage<Row>(rows: readonly Row[]): { rows: Row[]; pager: ComponentChildren } {
  const { query, amended } = useQuery();
  const pages = Math.max(Math.ceil(rows.length / ROWS_A_PAGE), 1);
  const page = Math.min(Math.max(Math.trunc(Number(query.page)) || 1, 1), pages);
  const [start, end] = [(page - 1) * ROWS_A_PAGE, Math.min(page * ROWS_A_PAGE, rows.length)];
  const pager = pages > 1 && (
    <Pager
      back={['Previous', page > 1 && amended({ page: String(page - 1) })]}
      on={['Next', page < pages && amended({ page: String(page + 1) })]}
    >
      {figure(start + 1)} to {figure(end)} of {figure(rows.length)}
    </Pager>
  );
  return { rows: rows.slice(start, end), pager };
}

type Step = readonly [label: string, address: string | false];

export function Pager({ back, on, children }: { back: Step; on: Step; children?: ComponentChildren }) {
  const link = ([label, address]: Step) =>
    address ? (
      <a class="button" href={address} onClick={() => scrollTo(0, 0)}>
        {label}
      </a>
    ) : (
      <button disabled>{label}</button>
    );
  return (
    <nav class="pager" aria-label="Pages">
      <span class="quiet">{children}</span>
      {link(back)}
      {link(on)}
    </nav>
  );
}

/** Links to the first few of any number of minions. */
export function Names(props: { minions: readonly string[]; first: number; addressOf: (minion: string) => string }) {
  const [most, setMost] = useState(props.first);
  const rest = props.minions.length - most;
  return (
    <span class="names">
      {props.minions
        .toSorted(inNaturalOrder)
        .slice(0, most)
        .map((minion) => (
          <a key={minion} href={props.addressOf(minion)}>
            {minion}
          </a>
        ))}
      {rest > 0 && (
        <button class="plain" onClick={() => setMost(most + MORE_NAMES)}>
          and {figure(rest)} more
        </button>
      )}
    </span>
  );
}
