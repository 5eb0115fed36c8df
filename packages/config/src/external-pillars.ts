import { isDict, isList, str, type Value } from '@brine/core';
import * as z from 'zod/mini';

/** Salt's own sources that Brine lacks. Any name that is neither here nor built in is a file in `_pillar/`. */
const LACKING = `azureblob cmd_yamlex cobbler confidant consul csv digicert django_orm ec2_pillar etcd extra_minion_data_in_pillar
  foreman hg hiera http_json http_yaml libvirt makostack mongo mysql netbox neutron nodegroups pepa
  pillar_ldap postgres puppet reclass redis rethinkdb s3 saltclass sqlcipher sqlite3 stack svn varstack vault venafi
  virtkey vmware`;

const command = z.string('expected a command');

const fileTreeOptions = z.strictObject({
  root_dir: z.string('expected root_dir, a folder'),
  follow_dir_links: z._default(z.boolean(), false),
  keep_newline: z._default(z.union([z.boolean(), z.array(z.string())]), false),
  template: z._default(z.boolean(), false),
  render_default: z.optional(z.string()),
  debug: z.optional(z.boolean()),
});

export type FileTreeOptions = z.output<typeof fileTreeOptions>;

export type ExternalPillar =
  | { readonly kind: 'command'; readonly name: 'cmd_yaml' | 'cmd_json'; readonly command: string }
  | { readonly kind: 'file_tree'; readonly name: 'file_tree'; readonly options: FileTreeOptions }
  /** Its remotes are read with the other git settings. */
  | { readonly kind: 'git'; readonly name: 'git' }
  | { readonly kind: 'cipher'; readonly name: 'gpg' | 'nacl' }
  | { readonly kind: 'script'; readonly name: string; readonly options: Value };

/** The source that one entry names, or what is wrong with the entry. */
function readSource(name: string, options: Value): ExternalPillar | string {
  if (name === 'cmd_yaml' || name === 'cmd_json') {
    const read = command.safeParse(isDict(options) ? options.get('command') : options);
    return read.success ? { kind: 'command', name, command: read.data } : describeIssues(name, read.error.issues);
  }
  if (name === 'file_tree') {
    const read = fileTreeOptions.safeParse(isDict(options) ? Object.fromEntries(options) : {});
    return read.success ? { kind: 'file_tree', name, options: read.data } : describeIssues(name, read.error.issues);
  }
  if (name === 'git') return { kind: 'git', name };
  if (name === 'gpg' || name === 'nacl') return { kind: 'cipher', name };
  if (/^[\w-]+$/.test(name) && !LACKING.split(/\s+/).includes(name)) return { kind: 'script', name, options };
  return `Brine has no external pillar '${name}'; it has cmd_yaml, cmd_json, file_tree, git, gpg, nacl and JavaScript files in _pillar/`;
}

function describeIssues(name: string, issues: readonly z.core.$ZodIssue[]): string {
  const faults = issues.map((issue) =>
    issue.code === 'unrecognized_keys'
      ? `Brine has no option ${issue.keys.join(', ')}`
      : [...issue.path.map(String), issue.message].join(': '),
  );
  return `${name}: ${faults.join('; ')}`;
}

function readSources(input: unknown, context: z.core.ParsePayload): ExternalPillar[] {
  const entries = input ?? [];
  const sources =
    isList(entries) && entries.every(isDict)
      ? entries.flatMap((entry) => [...entry].map(([name, options]) => readSource(str(name), options)))
      : ['expected a list of entries such as "- cmd_yaml: COMMAND"'];
  for (const message of sources)
    if (typeof message === 'string') context.issues.push({ code: 'custom', message, input });
  return sources.filter((source) => typeof source !== 'string');
}

export const externalPillarsSchema = z._default(z.transform(readSources), () => []);
