import { useLocation } from 'preact-iso/router';

export const ROOT = '/console';

type Query = Readonly<Record<string, string | undefined>>;

/** The address of a view, such as `addressOf(['jobs', jid], { outcome })`. */
export function addressOf(segments: readonly string[], query: Query = {}): string {
  return withQuery([ROOT, ...segments.map(encodeURIComponent)].join('/'), query);
}

function withQuery(path: string, query: Query): string {
  const given = Object.entries(query).flatMap(([name, value]) => (value ? [[name, value]] : []));
  return given.length === 0 ? path : `${path}?${new URLSearchParams(given).toString()}`;
}

/** A view keeps its filters and its selection in its address, so that a link or a reload shows the same. */
export function useQuery(): { query: Query; amended: (changes: Query) => string; amend: (changes: Query) => void } {
  const { path, query, route } = useLocation();
  const amended = (changes: Query): string => withQuery(path, { ...query, ...changes });
  return { query, amended, amend: (changes) => route(amended(changes), true) };
}
