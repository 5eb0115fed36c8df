import { faultOfAddress, isHttp, splitAddress, type Login } from './address';
import type { Parameters, Written } from './parameters';

const DEFAULT_REFSPECS = ['+refs/heads/*:refs/remotes/origin/*', '+refs/tags/*:refs/tags/*'];

/** Where a remote is, and how to fetch it. */
export interface GitRepository {
  /** Without any password. */
  readonly url: string;
  readonly refspecs: readonly string[];
  readonly login: Login | undefined;
  readonly sshKey: { readonly file: string; readonly passphrase: string | undefined } | undefined;
  readonly verifiesTls: boolean;
  readonly intervalSeconds: number | undefined;
}

export function readRepository(address: string, entry: Written, parameters: Parameters): GitRepository {
  const { url, login: inAddress } = splitAddress(address);
  const fault = faultOfAddress(url);
  if (fault !== undefined) parameters.refuse(entry, fault);
  if (/[\0\r\n]/.test(`${inAddress?.user ?? ''}${inAddress?.password ?? ''}`)) {
    parameters.refuse(entry, 'the login in the address holds a line break');
  }
  const refspecs = parameters.list('refspecs') ?? DEFAULT_REFSPECS;
  if (refspecs.length === 0 || !refspecs.every((refspec) => /^(\+?[^\s:^+-][^\s:]*:|\^)refs\/[^\s:]+$/.test(refspec))) {
    parameters.refuse('refspecs', `expected a list such as ${DEFAULT_REFSPECS.join(', ')}`);
  }
  const [file, passphrase] = [parameters.text('privkey'), parameters.text('passphrase')];
  return {
    url,
    refspecs,
    login: isHttp(url) ? (loginFor(url, inAddress, entry, parameters) ?? inAddress) : undefined,
    sshKey: file === undefined || isHttp(url) ? undefined : { file, passphrase },
    verifiesTls: parameters.flag('ssl_verify', true),
    intervalSeconds: parameters.seconds('update_interval'),
  };
}

/** A whole login in the address is that remote's own, and so outranks the settings. */
function loginFor(
  url: string,
  inAddress: Login | undefined,
  entry: Written,
  parameters: Parameters,
): Login | undefined {
  const [user, password] = [parameters.text('user'), parameters.text('password')];
  if (inAddress?.password !== undefined || (user ?? password) === undefined) return undefined;
  if (user === undefined || password === undefined) parameters.refuse(entry, 'a login needs both user and password');
  else if (/^http:/i.test(url) && !parameters.flag('insecure_auth', false)) {
    parameters.refuse(entry, 'the password would travel unencrypted: use https, or set insecure_auth');
  } else return { user, password };
  return undefined;
}
