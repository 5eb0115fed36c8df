import { useQuery } from '../addresses';
import { matchesSchema, type Matches } from '../answers';
import { useApi, type ApiFault } from '../api';
import { useAnswer, type Asked } from '../asking';
import { Fault } from './notices';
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
  return (
    <SearchBox name="target" label="Target" placeholder={placeholder} isCode isInvalid={isOfTarget(matches.fault)} />
  );
}

/** A fault with a status is the request's, such as a master that is down, whatever was typed. */
function isOfTarget(fault: ApiFault | undefined): boolean {
  return fault !== undefined && fault.status === undefined;
}

/** The master's message has a caret under the fault. */
export function TargetFault({ matches: { fault, answer } }: { matches: Asked<Matches | null> }) {
  if (fault && !isOfTarget(fault)) return <Fault fault={fault} />;
  const missing = answer?.missing ?? [];
  const text = fault?.message ?? (missing.length > 0 && `There is no accepted key for ${missing.join(', ')}`);
  return text ? (
    <pre class="notice pending" role="status">
      {text}
    </pre>
  ) : null;
}
