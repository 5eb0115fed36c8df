/** One step of a glob: `*`, or a test of one code point. */
type Step = 'any run' | ((code: number) => boolean);

// A `[` that is never closed is an ordinary character, and so is a `]` that comes first in its set.
const GLOB_STEP = /\*+|\[(?:!.|[^!])[^\]]*\]|./gsu;
const SET_MEMBER = /(.)(?:-(.))?/gsu;

/** Whether `text` holds a character that is special in a glob. */
export function isGlob(text: string): boolean {
  return /[*?[]/.test(text);
}

/** Python's `fnmatchcase`: `*`, `?`, `[a-z]` and `[!a-z]`, with no escapes, and nothing special about `/` or `.`. */
export function matchesGlob(pattern: string, text: string): boolean {
  return compileGlob(pattern)(text);
}

export function compileGlob(pattern: string): (text: string) => boolean {
  if (!isGlob(pattern)) return (text) => text === pattern;
  const prefix = pattern.slice(0, -1);
  if (pattern.endsWith('*') && !isGlob(prefix)) return (text) => text.startsWith(prefix);
  const steps = (pattern.match(GLOB_STEP) ?? []).map(stepOf);
  return (text) => followsSteps(steps, text);
}

function stepOf(written: string): Step {
  if (written.startsWith('*')) return 'any run';
  if (written === '?') return () => true;
  if (written.startsWith('[') && written.length > 1) return setOf(written.slice(1, -1));
  const expected = codeOf(written);
  return (code) => code === expected;
}

function setOf(body: string): Step {
  const isNegated = body.startsWith('!');
  const members = body.slice(isNegated ? 1 : 0).matchAll(SET_MEMBER);
  const ranges = Array.from(members, ([, first = '', last = first]) => ({ low: codeOf(first), high: codeOf(last) }));
  return (code) => ranges.some(({ low, high }) => low <= code && code <= high) !== isNegated;
}

// Only the latest `*` is ever widened, so the cost is at most the pattern's length times the text's.
function followsSteps(steps: readonly Step[], text: string): boolean {
  let [next, offset] = [0, 0];
  let [afterRun, runEnd] = [-1, 0];
  while (offset < text.length) {
    const step = steps[next];
    if (step === 'any run') {
      afterRun = ++next;
      runEnd = offset;
    } else if (step?.(codeOf(text, offset))) {
      next++;
      offset += widthAt(text, offset);
    } else if (afterRun >= 0) {
      next = afterRun;
      offset = runEnd += widthAt(text, runEnd);
    } else return false;
  }
  return next + Number(steps[next] === 'any run') === steps.length;
}

function codeOf(text: string, offset = 0): number {
  return text.codePointAt(offset) ?? 0;
}

function widthAt(text: string, offset: number): number {
  return codeOf(text, offset) > 0xffff ? 2 : 1;
}
