import fs from 'node:fs';
import path from 'node:path';
import type { GitRepository } from '@brine/config';
import type { GitCommand } from './program';

// Secrets reach these scripts in variables, which other users cannot read, and leave by the shell's own `printf`.
const LOGIN_HELPER = `!f() { [ "$1" != get ] || printf 'username=%s\\npassword=%s\\n' "$BRINE_GIT_USER" "$BRINE_GIT_PASSWORD"; }; f`;

/** `ssh` would also ask it for a password to send, and whether to trust a host. */
const ASKPASS = `#!/bin/sh
case "$1" in 'Enter passphrase'*) printf '%s\\n' "$BRINE_GIT_PASSPHRASE" ;; *) exit 1 ;; esac
`;

type Access = Required<Pick<GitCommand, 'config' | 'variables'>>;

/** Salt's settings for logins, keys and TLS, as git takes them. Where there are none, git's own are in force. */
export function accessTo({ url, login, sshKey, verifiesTls }: GitRepository, scriptFolder: string): Access {
  const access = login ? withLogin(url, login) : sshKey ? withKey(sshKey, scriptFolder) : { config: [], variables: {} };
  return verifiesTls ? access : { ...access, config: [...access.config, 'http.sslVerify=false'] };
}

function withLogin(url: string, { user, password }: NonNullable<GitRepository['login']>): Access {
  // A redirect to another host gets no login.
  const scope = `credential.${new URL(url).origin}`;
  const helper = `${scope}.helper=${LOGIN_HELPER}`;
  const variables = { BRINE_GIT_USER: user, BRINE_GIT_PASSWORD: password ?? '' };
  // An empty helper puts the user's own aside, so that none of them stores the password.
  if (password !== undefined) return { config: ['credential.helper=', helper], variables };
  // The user's own helpers are asked first, for this name. It may be a token.
  return { config: [helper], variables: { ...variables, ...unseenConfig(`${scope}.username`, user) } };
}

/** One more setting for git, by way of variables and so in no command line. */
function unseenConfig(name: string, value: string): Access['variables'] {
  const count = Number(process.env.GIT_CONFIG_COUNT ?? 0);
  return { GIT_CONFIG_COUNT: `${count + 1}`, [`GIT_CONFIG_KEY_${count}`]: name, [`GIT_CONFIG_VALUE_${count}`]: value };
}

function withKey({ file, passphrase }: NonNullable<GitRepository['sshKey']>, scriptFolder: string): Access {
  // If the key fails, ssh would go on to try empty passwords, for which servers ban a host.
  const options = '-i "$BRINE_GIT_KEY" -o IdentitiesOnly=yes -o PreferredAuthentications=publickey';
  const ssh = `${process.env.GIT_SSH_COMMAND ?? 'ssh'} ${options}`;
  const variables = { GIT_SSH_COMMAND: ssh, BRINE_GIT_KEY: file };
  if (passphrase === undefined) return { config: [], variables };
  const askpass = path.join(scriptFolder, 'askpass');
  fs.writeFileSync(askpass, ASKPASS, { mode: 0o700 });
  // OpenSSH before 8.4 asks a program only where there is a display.
  const asking = { SSH_ASKPASS: askpass, SSH_ASKPASS_REQUIRE: 'force', DISPLAY: ':0' };
  return { config: [], variables: { ...variables, ...asking, BRINE_GIT_PASSPHRASE: passphrase } };
}
