import { join } from 'node:path';
import { readTextFile } from '../file/edit';
import { fileAt, namesIn } from '../host/paths';

export const MAIN_LIST = '/etc/apt/sources.list';
export const LIST_FOLDER = '/etc/apt/sources.list.d';

/** One repository of apt's, as one line says it. */
export interface AptSource {
  readonly disabled: boolean;
  readonly type: string;
  /** What stands in brackets, such as `arch` and `signed-by`. */
  readonly options: ReadonlyMap<string, string>;
  readonly uri: string;
  readonly dist: string;
  readonly comps: readonly string[];
  readonly comment: string;
}

/** A source, and the lines of a file that it comes from. Those of a deb822 stanza may define several. */
export interface Placed extends AptSource {
  readonly file: string;
  readonly start: number;
  readonly end: number;
}

const LINE =
  /^\s*(#[#\s]*)?(deb|deb-src)\s+(?:\[([^\]#]*)\]\s*)?([\w+.-]+:(?:\[[^\]]*\]|[^\s#[])+)\s+([^\s#]+)([^#]*)(?:#(.*))?$/;

const STANZA_OPTIONS = new Map([
  ['architectures', 'arch'],
  ['signed-by', 'signed-by'],
  ['trusted', 'trusted'],
]);

function wordsOf(text = ''): string[] {
  return text.match(/\S+/g) ?? [];
}

export function parseLine(line: string): AptSource | undefined {
  const [, hash, type, options, uri = '', dist = '', comps, comment = ''] = LINE.exec(line) ?? [];
  if (type === undefined) return undefined;
  const pairs = wordsOf(options).map((option) => {
    const [key = '', ...value] = option.split('=');
    return [key, value.join('=')] as const;
  });
  const disabled = hash !== undefined;
  return { disabled, type, options: new Map(pairs), uri, dist, comps: wordsOf(comps), comment: comment.trim() };
}

export function formatLine({ disabled, type, options, uri, dist, comps, comment }: AptSource): string {
  const brackets = options.size > 0 && `[${[...options].map((pair) => pair.join('=')).join(' ')}]`;
  return [disabled && '#', type, brackets, uri, dist, ...comps, comment && `# ${comment}`].filter(Boolean).join(' ');
}

export function isDeb822(file: string): boolean {
  return file.endsWith('.sources');
}

export function parseSources(file: string, lines: readonly string[]): Placed[] {
  if (isDeb822(file)) return stanzasOf(lines).flatMap((span) => parseStanza(lines, { file, ...span }));
  return lines.flatMap((line, start) => {
    const source = parseLine(line);
    return source ? [{ ...source, file, start, end: start + 1 }] : [];
  });
}

function stanzasOf(lines: readonly string[]): { start: number; end: number }[] {
  const spans: { start: number; end: number }[] = [];
  for (const [index, line] of lines.entries()) {
    const last = spans.at(-1);
    if (line.trim() === '') continue;
    if (last?.end === index) last.end++;
    else spans.push({ start: index, end: index + 1 });
  }
  return spans;
}

function parseStanza(lines: readonly string[], place: Pick<Placed, 'file' | 'start' | 'end'>): Placed[] {
  const text = lines
    .slice(place.start, place.end)
    .filter((line) => !line.startsWith('#'))
    .join('\n');
  const found = [...text.matchAll(/^([\w-]+)\s*:(.*(?:\n[ \t].*)*)/gm)];
  const fields = new Map(found.map(([, name = '', value]) => [name.toLowerCase(), wordsOf(value)]));
  const options = new Map<string, string>();
  for (const [field, option] of STANZA_OPTIONS) if (fields.has(field)) options.set(option, String(fields.get(field)));
  const disabled = /^(no|false|off|0)$/i.test(String(fields.get('enabled')));
  const shared = { ...place, disabled, options, comps: fields.get('components') ?? [], comment: '' };
  const [types = [], uris = [], dists = []] = ['types', 'uris', 'suites'].map((field) => fields.get(field));
  return types.flatMap((type) => uris.flatMap((uri) => dists.map((dist) => ({ ...shared, type, uri, dist }))));
}

/** Every source in the files that apt reads, and in `alsoIn`. */
export async function readSources(alsoIn?: string): Promise<Placed[]> {
  const names = namesIn(LIST_FOLDER).sort();
  const listed = names.filter((name) => /\.(list|sources)$/.test(name)).map((name) => join(LIST_FOLDER, name));
  const files = [...new Set([MAIN_LIST, ...listed, alsoIn ?? MAIN_LIST])].filter((file) => fileAt(file));
  const sources = await Promise.all(files.map(async (file) => parseSources(file, (await readTextFile(file)).lines)));
  return sources.flat();
}

/** Whether two sources would have apt fetch one index twice. */
export function overlap(left: AptSource, right: AptSource): boolean {
  const [first, second] = [left, right].map(({ type, uri, dist }) => `${type} ${uri.replace(/\/+$/, '')} ${dist}`);
  const share = (a: readonly string[], b: readonly string[]): boolean =>
    a.length === 0 || b.length === 0 || a.some((item) => b.includes(item));
  return first === second && share(left.comps, right.comps);
}

export function architecturesOf({ options }: AptSource): string[] {
  return options.get('arch')?.split(',') ?? [];
}

/** The sources of a PPA, under either of Launchpad's host names. */
export function isOfPpa({ uri }: AptSource, ppa: string): boolean {
  return /^https?:\/\/ppa\.launchpad(?:content)?\.net\/(.+)\/ubuntu\/?$/.exec(uri)?.[1] === ppa;
}
