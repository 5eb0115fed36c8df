import { join } from 'node:path';
import { readTextFile } from '../file/edit';
import type { TextFile } from '../file/text-file';
import { fileAt, namesIn } from '../host/paths';

export const REPO_FOLDER = '/etc/yum.repos.d';

/** A value, and the lines that it takes up. One goes on in the indented lines that follow it. */
export interface Setting {
  value: string;
  readonly start: number;
  end: number;
}

/** A section, from its heading to its last setting. Comments after that may be about the next one. */
export interface Section {
  readonly id: string;
  readonly start: number;
  end: number;
  readonly settings: Map<string, Setting>;
}

export interface YumRepo extends Section {
  readonly file: string;
  readonly text: TextFile;
}

export function parseSections(lines: readonly string[]): Section[] {
  const sections: Section[] = [];
  let open: Setting | undefined;
  for (const [start, line] of lines.entries()) {
    const id = /^\[(.+?)\]/.exec(line)?.[1];
    const section = sections.at(-1);
    if (id !== undefined) {
      sections.push({ id, start, end: start + 1, settings: new Map() });
      open = undefined;
    }
    if (id !== undefined || !section || /^\s*([#;]|$)/.test(line)) continue;
    section.end = start + 1;
    if (open && /^\s/.test(line)) {
      open.value = `${open.value}\n${line.trim()}`.trim();
      open.end = section.end;
    } else {
      const [key = '', ...value] = line.split('=');
      section.settings.set(key.trim(), (open = { value: value.join('=').trim(), start, end: section.end }));
    }
  }
  return sections;
}

export async function readRepos(): Promise<YumRepo[]> {
  const names = namesIn(REPO_FOLDER).sort();
  const files = names.map((name) => join(REPO_FOLDER, name)).filter((file) => file.endsWith('.repo') && fileAt(file));
  const repos = files.map(async (file) => {
    const text = await readTextFile(file);
    return parseSections(text.lines).map((section) => ({ ...section, file, text }));
  });
  return (await Promise.all(repos)).flat();
}

export function formatSetting(key: string, value: string): string[] {
  return value === '' ? [] : value.split('\n').map((line, index) => (index === 0 ? `${key}=${line}` : `  ${line}`));
}

/** The lines with a section's settings changed, and `more` at its end. An empty value takes a setting out. */
export function withSettings(
  lines: readonly string[],
  { settings, end }: Section,
  wanted: ReadonlyMap<string, string>,
  more: readonly string[],
): string[] {
  const added = [...wanted].flatMap(([key, value]) => (settings.has(key) ? [] : formatSetting(key, value)));
  const result = lines.toSpliced(end, 0, ...added, ...more);
  for (const [key, setting] of [...settings].sort(([, a], [, b]) => b.start - a.start)) {
    const value = wanted.get(key);
    if (value !== undefined) result.splice(setting.start, setting.end - setting.start, ...formatSetting(key, value));
  }
  return result;
}
