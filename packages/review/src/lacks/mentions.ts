// What the text of a file names, in every branch and whether or not it renders. A compile stops at the first function
// that it lacks, and sees only the branches that its minion takes.
import { blocksOf, linesOf, type Line } from '../indented';

export interface Mention {
  readonly name: string;
  readonly line: number;
}

export interface StateMention extends Mention {
  readonly args: readonly (Mention & { readonly value: string })[];
}

const FUNCTION = /^[a-z]\w*\.[a-z]\w*$/;
const CALL = /(?<![\w.])salt(?:\[\s*(['"])(\w+\.\w+)\1\s*\]|\.(\w+\.\w+)\s*\(|\s+"(\w+\.\w+)")/g;
const CLOSERS = new Map([
  ['{{', '}}'],
  ['{%', '%}'],
  ['{#', '#}'],
]);
/** Tags whose body is data or text, and not states. */
const OPENS_TEXT = /^\{%[-+]?\s*(raw|load_yaml|load_json|load_text|set(?=[^=]*$))\b/;
const AS_YAML = { joinsLists: true };
const HOLE = '\u{fffc}';

/** The execution functions that a template calls by name. */
export function callsIn(text: string): Mention[] {
  return tagsIn(text).flatMap(({ tag, line }) =>
    [...(tag.startsWith('{#') ? [] : tag.matchAll(CALL))].map((match) => ({
      name: match[2] ?? match[3] ?? match[4] ?? '',
      line: line + newlinesIn(tag.slice(0, match.index)),
    })),
  );
}

/** The state functions of an SLS file, each with the arguments that are written under it. */
export function statesIn(text: string): StateMention[] {
  return blocksOf(yamlLinesOf(text), AS_YAML).flatMap(({ head, body }) => {
    const key = /^(.*?):(?:\s+(.*))?$/.exec(head.text);
    if (!key || key[1] === 'include' || key[1] === 'exclude') return [];
    if (key[1] === 'extend') return blocksOf(body, AS_YAML).flatMap((each) => functionsOf(each.body));
    return FUNCTION.test(key[2] ?? '') ? [{ name: key[2] ?? '', line: head.line, args: [] }] : functionsOf(body);
  });
}

function functionsOf(lines: readonly Line[]): StateMention[] {
  return blocksOf(lines, AS_YAML).flatMap(({ head, body }) => {
    const items = blocksOf(body).map((each) => each.head);
    if (!items.every(({ text }) => text.startsWith('- ') || text.startsWith(HOLE))) return [];
    const key = head.text.replace(/:(\s+\[\])?$/, '');
    const word = items.find(({ text }) => /^- [a-z]\w*$/.test(text));
    const name = word && /^\w+$/.test(key) ? `${key}.${word.text.slice(2)}` : key;
    const args = items.flatMap(({ text, line }) => {
      const [, name, value = ''] = /^- ([\w.]+):(?:\S*:)?(?:\s+(.*))?$/.exec(text) ?? [];
      return name === undefined ? [] : { name, line, value: value.replace(/^(['"])(.*)\1$/, '$2') };
    });
    return FUNCTION.test(name) ? [{ name, line: head.line, args }] : [];
  });
}

/** The YAML that is left when each expression is a hole, and the other tags are gone. */
function yamlLinesOf(text: string): Line[] {
  let [yaml, from] = ['', 0];
  let closer: RegExp | undefined;
  for (const { tag, start } of tagsIn(text)) {
    const before = text.slice(from, start);
    yaml += closer ? '\n'.repeat(newlinesIn(before)) : before + (tag.startsWith('{{') ? HOLE : '');
    yaml += '\n'.repeat(newlinesIn(tag));
    from = start + tag.length;
    const opened = OPENS_TEXT.exec(tag)?.[1];
    if (closer) closer = closer.test(tag) ? undefined : closer;
    else if (opened !== undefined) closer = new RegExp(`^\\{%[-+]?\\s*end${opened.replace(/_.*/, '')}`);
  }
  return linesOf((yaml + text.slice(from)).replace(/(^|[ \t])#.*/gm, '')).filter((line) => line.text !== HOLE);
}

/** The tags of a template. What is between `raw` and `endraw` holds none. */
function tagsIn(text: string): { tag: string; start: number; line: number }[] {
  const tags: { tag: string; start: number; line: number }[] = [];
  const [opening, rawEnd] = [/\{[{%#]/g, /\{%[-+]?\s*endraw/g];
  let [line, counted] = [1, 0];
  for (let found = opening.exec(text); found; found = opening.exec(text)) {
    const start = found.index;
    const end = text.indexOf(CLOSERS.get(found[0]) ?? '', start + 2);
    if (end === -1) break;
    const tag = text.slice(start, end + 2);
    line += newlinesIn(text.slice(counted, start));
    counted = start;
    tags.push({ tag, start, line });
    opening.lastIndex = rawEnd.lastIndex = end + 2;
    if (OPENS_TEXT.exec(tag)?.[1] === 'raw') opening.lastIndex = rawEnd.exec(text)?.index ?? text.length;
  }
  return tags;
}

function newlinesIn(text: string): number {
  return text.split('\n').length - 1;
}
