import { cannot, type NeedsPlan, type Plan, type Resource } from '@brine/functions';
import { targetAt } from '../host/paths';
import { needs } from '../plans';
import { localSourcePath, missingSource, type Candidate } from './source';

/** The plan of a state none of whose sources exists. An earlier state may be about to make one that is on this host. */
export function planWithoutSource(
  candidates: readonly Candidate[],
  saltenv: string,
  pending: NeedsPlan['pending'],
  alsoMissing: readonly Resource[] = [],
): Plan {
  const { message } = missingSource(candidates, saltenv);
  const local = candidates.map(({ address }) => localSourcePath(address)).find((path) => path !== undefined);
  return local === undefined
    ? cannot(message)
    : { ...needs([{ kind: 'file', name: local }, ...alsoMissing], pending), comment: message };
}

/** Those of the addresses that name a file on this host which is not there. An earlier state may be about to make it. */
export function missingLocalSources(addresses: readonly string[]): Resource[] {
  const paths = addresses.flatMap((address) => localSourcePath(address) ?? []);
  return paths.filter((path) => !targetAt(path)).map((name) => ({ kind: 'file', name }));
}
