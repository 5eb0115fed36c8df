// Every control character but tab and newline, and the marks that reorder text on screen.
const ACTS_ON_TERMINAL = /[^\t\n -~\xa0-\u2029\u202f-\u2065\u206a-\uffff]/g;

/** Text that a terminal can only show: whatever would move the cursor or start a sequence is spelt out, as `\x1b`. */
export function printable(text: string): string {
  return text.replace(ACTS_ON_TERMINAL, (character) => {
    const hex = character.charCodeAt(0).toString(16);
    return hex.length > 2 ? `\\u${hex}` : `\\x${hex.padStart(2, '0')}`;
  });
}

/** For an id, a key or a name, where a newline could pass off what follows as another minion's output. */
export function printableLine(text: string): string {
  return printable(text).replaceAll('\n', '\\n');
}

/** The lines of a text, each printable. A last newline starts no further line. */
export function printableLines(text: string): string[] {
  const lines = text.split(/\r\n?|\n/);
  if (lines.at(-1) === '') lines.pop();
  return lines.map(printable);
}

/** The same safety for JSON text, in escapes that a reader turns back into the characters. */
export function printableJson(json: string): string {
  return json.replace(ACTS_ON_TERMINAL, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
