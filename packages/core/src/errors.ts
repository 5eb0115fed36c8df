/** A spot in a file that a user wrote. Lines and columns count from 1. */
export interface Place {
  readonly file: string;
  readonly line: number;
  readonly column?: number | undefined;
}

export interface ErrorDetails {
  readonly place?: Place | undefined;
  /** The text of the line at `place`. */
  readonly sourceLine?: string | undefined;
  readonly cause?: unknown;
}

/** A fault in the input or the surroundings, whose message is meant for the user. Any other error is Brine's bug. */
export class BrineError extends Error {
  place: Place | undefined;
  sourceLine: string | undefined;
  /** How the run came to `place`, innermost first: "imported from web/init.sls:3". */
  readonly trail: string[] = [];

  constructor(message: string, { place, sourceLine, cause }: ErrorDetails = {}) {
    super(message, { cause });
    this.place = place;
    this.sourceLine = sourceLine;
  }
}

export function describePlace({ file, line, column }: Place): string {
  return column === undefined ? `${file}:${line}` : `${file}:${line}:${column}`;
}

/** The whole message for a user: place, cause, the line with a caret, and the trail. Never a stack trace. */
export function describeError(error: unknown): string {
  if (!(error instanceof BrineError)) return messageOf(error);
  const { place, sourceLine, trail, message } = error;
  const lines = [place ? `${describePlace(place)}: ${message}` : message];
  if (sourceLine !== undefined) lines.push(...excerpt(sourceLine, place?.column));
  return [...lines, ...trail.map((step) => `  ${step}`)].join('\n');
}

const EXCERPT_WIDTH = 160;

/** Stands where a message has cut a text short. By this mark, what is left of a secret is still found. */
export const CUT_MARK = '...';

/** A line, indented, with a caret under `column`. A long line is cut to the part around the caret. */
export function excerpt(line: string, column?: number): string[] {
  const start = column === undefined || column <= EXCERPT_WIDTH ? 0 : column - EXCERPT_WIDTH / 2;
  const [before, after] = [start > 0 ? CUT_MARK : '', start + EXCERPT_WIDTH < line.length ? CUT_MARK : ''];
  const shown = before + line.slice(start, start + EXCERPT_WIDTH) + after;
  if (column === undefined) return [`    ${shown}`];
  const lead = shown.slice(0, before.length + column - 1 - start).replace(/[^\t]/gu, ' ');
  return [`    ${shown}`, `    ${lead}^`];
}

/** The `code` of a system error, such as `ENOENT`. */
export function errorCode(error: unknown): string | undefined {
  return isObject(error) && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}

// Errors from native addons and other realms fail `instanceof Error`.
function messageOf(error: unknown): string {
  return isObject(error) && 'message' in error && typeof error.message === 'string' ? error.message : String(error);
}

function isObject(value: unknown): value is object {
  return typeof value === 'object' && value !== null;
}
