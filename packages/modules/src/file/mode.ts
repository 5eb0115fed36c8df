import type { ValueType } from '@brine/functions';

/** Octal digits, whether YAML read them as text or as a decimal number: 644, 0644 and '0644' are one mode. */
export const octalMode: ValueType<number> = {
  label: 'an octal mode such as 644',
  read(value) {
    if (typeof value !== 'string' && typeof value !== 'number') return undefined;
    const digits = /^(?:0o|0*)([0-7]{1,4})$/.exec(String(value).replace(/^["']|["']$/g, ''))?.[1];
    return digits === undefined ? undefined : parseInt(digits, 8);
  },
};

export function modeText(mode: number): string {
  return mode.toString(8).padStart(4, '0');
}

/** The mode for the folders above a file: whoever may do anything with the file may also reach it. */
export function searchable(mode: number): number {
  return [0o700, 0o070, 0o007].reduce(
    (result, party) => (mode & party ? result | (party & 0o111) : result),
    mode & 0o777,
  );
}
