import {
  flag,
  oneOrMore,
  optional,
  otherNamed,
  required,
  text,
  type Arguments,
  type ValueType,
} from '@brine/functions';

const words: ValueType<string[]> = {
  label: 'words with commas between them, or a list of such',
  read: (value) =>
    oneOrMore(text)
      .read(value)
      ?.flatMap((item) => item.split(/[ ,]+/).filter((word) => word !== '')),
};

export const identityParameters = {
  name: required(text, "With apt, the source's line. With dnf, the repository's ID."),
  ppa: optional(text, 'On Ubuntu, a PPA as OWNER/NAME, in place of name.'),
  keyid: optional(oneOrMore(text), "With apt, the IDs or fingerprints of the repository's keys.", []),
  refresh: optional(flag, 'With apt, whether the index is refreshed after a change.', true),
  refresh_db: optional(flag, 'An older name for refresh.'),
};

export const repoParameters = {
  ...identityParameters,
  humanname: optional(text, "With dnf, the repository's description. By default it is the ID."),
  enabled: optional(flag, 'Whether the repository is used. By default it is.'),
  disabled: optional(flag, 'The opposite of enabled.'),
  comments: optional(oneOrMore(text), 'Comments to keep with the repository.'),
  file: optional(text, 'With apt, the .list file for a new source. By default it is /etc/apt/sources.list.'),
  clean_file: optional(flag, 'With apt, whether the file loses its other lines when the source is changed.', false),
  dist: optional(text, "With apt, the suite, in place of the line's."),
  comps: optional(words, "With apt, the components, in place of the line's."),
  architectures: optional(words, "With apt, the architectures, in place of the line's."),
  signedby: optional(text, "With apt, the keyring, in place of the line's signed-by."),
  key_url: optional(text, 'With apt, the address of the key. It is kept in the signed-by keyring, if there is one.'),
  key_text: optional(text, 'With apt, the key itself, armoured.'),
  keyserver: optional(text, 'With apt, the server that has the keys of keyid.'),
  aptkey: optional(flag, 'If False, the key replaces those in the signed-by keyring, and one must be named.', true),
  allow_insecure_key: optional(flag, 'Whether key_url may be plain http.', true),
  saltenv: optional(text, 'The environment of a salt:// key_url.'),
  settings: otherNamed('With dnf, settings such as baseurl, gpgcheck and gpgkey. An empty one is taken out.'),
};

export const REFUSED_BY_REPOS = ['copr', 'ppa_auth', 'keyid_ppa', 'consolidate', 'basedir', 'uri'];

export type RepoIdentity = Arguments<typeof identityParameters>;
export type RepoArguments = Arguments<typeof repoParameters>;
