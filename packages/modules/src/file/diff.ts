import { isUtf8 } from 'node:buffer';
import { structuredPatch, type StructuredPatchHunk } from 'diff';

/** Finding a diff takes time in the square of the number of changed lines. */
const MOST_CHANGED_LINES = 2000;

/** A unified diff, or a sentence where one would be of no use. */
export function describeDifference(before: Uint8Array, after: Uint8Array): string {
  if (!isText(before) || !isText(after)) return 'Replace binary file';
  const options = { context: 3, maxEditLength: MOST_CHANGED_LINES };
  const patch = structuredPatch('', '', Buffer.from(before).toString(), Buffer.from(after).toString(), '', '', options);
  if (!patch) return `Replace text file (more than ${MOST_CHANGED_LINES} lines differ)`;
  return `--- \n+++ \n${patch.hunks.map(hunkText).join('')}`;
}

function isText(bytes: Uint8Array): boolean {
  return isUtf8(bytes) && !bytes.includes(0);
}

function hunkText({ oldStart, oldLines, newStart, newLines, lines }: StructuredPatchHunk): string {
  return `@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@\n${lines.join('\n')}\n`;
}

function range(start: number, length: number): string {
  if (length === 1) return String(start);
  return `${length === 0 ? start - 1 : start},${length}`;
}
