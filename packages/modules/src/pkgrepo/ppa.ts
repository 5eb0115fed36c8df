import { BrineError, dict, str } from '@brine/core';
import { alreadyRight, type HostContext, type Plan } from '@brine/functions';
import { act, missingPrograms } from '../host/act';
import type { Packages } from '../pkg/packages';
import { checkRoot } from '../pkg/transaction';
import { onceThere } from '../plans';
import { isOfPpa, readSources } from './apt-sources';
import type { RepoIdentity } from './parameters';

const PROGRAM = 'add-apt-repository';

/** The PPA that a state means, as OWNER/NAME. As in Salt, `ppa` counts only on Ubuntu and its kin. */
export function ppaOf({ name, ppa }: RepoIdentity, { grains }: HostContext): string | undefined {
  const isUbuntu = ['Ubuntu', 'Mint', 'neon'].includes(str(grains.get('os') ?? ''));
  const written = isUbuntu && ppa ? ppa.replace(/^ppa:/, '') : /^ppa:(.*)$/s.exec(name)?.[1];
  if (written === undefined) return undefined;
  if (!isUbuntu) throw new BrineError(`${name} is a PPA, which only Ubuntu can use`);
  if (!/^\w[\w.+-]*\/\w[\w.+-]*$/.test(written)) throw new BrineError(`the PPA '${written}' is not OWNER/NAME`);
  return written;
}

/** Ubuntu's own program knows where Launchpad keeps a PPA's key, and refreshes the index itself. */
export async function planPpa(
  ppa: string,
  name: string,
  disabled: boolean | undefined,
  packages: Packages,
): Promise<Plan> {
  if (disabled) throw new BrineError('a PPA cannot be disabled: use pkgrepo.absent');
  const isThere = async (): Promise<boolean> =>
    (await readSources()).some((source) => !source.disabled && source.type === 'deb' && isOfPpa(source, ppa));
  if (await isThere()) return alreadyRight(`Package repo '${name}' already configured`);
  checkRoot();
  const changes = dict({ repo: `ppa:${ppa}` });
  return onceThere(missingPrograms(PROGRAM), {
    kind: 'change',
    comment: `Package repo '${name}' would be configured`,
    changes,
    expected: null,
    hasUnknownEffects: true,
    async apply() {
      // It fails in the C locale on a PPA whose description is not ASCII.
      await act(PROGRAM, ['-y', `ppa:${ppa}`], packages.context, { env: { LC_ALL: 'C.UTF-8' } });
      if (!(await isThere())) throw new BrineError(`${PROGRAM} did not add ppa:${ppa}`);
      return { result: true, comment: `Configured package repo '${name}'`, changes };
    },
  });
}
