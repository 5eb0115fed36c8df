import { compareText } from '@brine/core';

/**
 * Orders two versions as Salt does where no package manager has rules of its own: -1, 0 or 1. Runs of digits compare
 * as numbers, and anything else as text.
 */
export function compareVersions(left: string, right: string): number {
  const [a, b] = [partsOf(left), partsOf(right)];
  const width = Math.max(8, ...[...a, ...b].map((part) => part.length));
  const sortable = (parts: string[]): string =>
    parts.map((part) => (/^\d/.test(part) ? part.padStart(width, '0') : part)).join('\0');
  return Math.sign(compareText(sortable(a), sortable(b)));
}

function partsOf(version: string): string[] {
  return version.split(/(\d+|[a-z]+)|\./).filter(Boolean);
}
