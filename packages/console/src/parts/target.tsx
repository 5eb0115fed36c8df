import { useQuery } from '../addresses';
import { matchesSchema, type Matches } from '../answers';
import { useApi } from '../api';
import { useAnswer, type Asked } from '../asking';
import { SearchBox } from './search-box';

/** What the address's `target` matches, by the master's own rules. Null when there is no target. */
export function useMatches(): Asked<Matches | null> & { target: string } {
  const api = useApi();
  const target = useQuery().query.target?.trim() ?? '';
  const asked = useAnswer(
    target,
    async (signal) => (target === '' ? null : api.runner('console.matches', { tgt: target }, matchesSchema, signal)),
    () => 10_000,
  );
  return { ...asked, target };
}

export function TargetBox({ matches }: { matches: Asked<Matches | null> }) {
  const placeholder = 'A target, such as web* or G@os:Debian and not db*';
  return <SearchBox name="target" label="Target" placeholder={placeholder} isCode isInvalid={Boolean(matches.fault)} />;
}

/** The master's message has a caret under the fault. */
export function TargetFault({ matches: { fault, answer } }: { matches: Asked<Matches | null> }) {
  const missing = answer?.missing ?? [];
  const text = fault?.message ?? (missing.length > 0 && `There is no accepted key for ${missing.join(', ')}`);
  return text ? (
    <pre class="notice pending" role="status">
      {text}
    </pre>
  ) : null;
}
