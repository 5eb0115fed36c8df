/** Salt's words, so that either program can take over a crontab from the other. */
const MARKER = '# Lines below here are managed by Salt, do not edit';
const IDENTIFIER = 'SALT_CRON_IDENTIFIER';
const DISABLED = '#DISABLED#';
const NO_IDENTIFIER = 'NO ID SET';

const JOB = /^\s*(#DISABLED#)?(@\w+|[\d*~]\S*(?:\s+\S+){4})\s+(\S.*)$/s;
const VARIABLE = /^\s*([^\s=#]+)\s*=\s*(.*)$/s;

export interface Job {
  /** The five fields of time, or one word such as `@reboot`. */
  readonly schedule: readonly string[];
  readonly cmd: string;
  readonly comment: string | undefined;
  readonly identifier: string | undefined;
  readonly commented: boolean;
}

export interface PlacedJob extends Job {
  /** The indexes of its comment lines, and lastly of its own. */
  readonly places: readonly number[];
}

export interface Variable {
  readonly name: string;
  readonly value: string;
  readonly place: number;
}

/** A crontab. Only what is below the marker is managed, and an edit leaves every other line as it is. */
export class Crontab {
  /** The lines above the marker. */
  readonly unmanaged: readonly string[];
  readonly jobs: PlacedJob[] = [];
  readonly variables: Variable[] = [];
  readonly #lines: readonly string[];

  constructor(lines: readonly string[]) {
    this.#lines = lines.includes(MARKER) ? lines : [...lines, MARKER];
    this.unmanaged = this.#lines.slice(0, this.#lines.indexOf(MARKER));
    let comments: number[] = [];
    for (const [place, line] of this.#lines.entries()) {
      if (place <= this.unmanaged.length || line === MARKER) continue;
      const [, disabled, schedule, cmd] = JOB.exec(line) ?? [];
      const [, name, value = ''] = VARIABLE.exec(line) ?? [];
      if (schedule && cmd) {
        const job = { schedule: schedule.split(/\s+/), cmd: cmd.trimEnd(), commented: disabled !== undefined };
        this.jobs.push({ ...job, ...this.#labelsAt(comments), places: [...comments, place] });
        comments = [];
      } else if (line.startsWith('#')) comments.push(place);
      else {
        if (name) this.variables.push({ name, value, place });
        if (this.#labelsAt(comments).identifier === undefined) comments = [];
      }
    }
  }

  /** The job with this identifier, or else one that has none and runs this command. */
  find(cmd: string, identifier: string | undefined): PlacedJob | undefined {
    const identified = identifier === undefined ? undefined : this.jobs.find((job) => job.identifier === identifier);
    return identified ?? this.jobs.find((job) => job.identifier === undefined && job.cmd === cmd);
  }

  withJob(job: Job, old: PlacedJob | undefined): string[] {
    return old ? this.#replacing(old.places, linesOf(job)) : [...this.#lines, ...linesOf(job)];
  }

  withoutJob({ places }: PlacedJob): string[] {
    return this.#replacing(places, []);
  }

  /** A variable counts only for the jobs below it, so a new one goes above them all. */
  withVariable(name: string, value: string): string[] {
    const line = `${name}=${value}`;
    const places = this.#placesOf(name);
    if (places.length > 0) return this.#lines.map((each, place) => (places.includes(place) ? line : each));
    const firstJob = this.jobs[0]?.places[0] ?? Infinity;
    const above = this.variables.findLast(({ place }) => place < firstJob)?.place ?? this.unmanaged.length;
    return this.#lines.toSpliced(above + 1, 0, line);
  }

  withoutVariable(name: string): string[] {
    return this.#replacing(this.#placesOf(name), []);
  }

  #placesOf(variable: string): number[] {
    return this.variables.filter(({ name }) => name === variable).map(({ place }) => place);
  }

  #replacing(places: readonly number[], lines: readonly string[]): string[] {
    const gone = new Set(places);
    return this.#lines.flatMap((line, place) => {
      if (place === places.at(-1)) return lines;
      return gone.has(place) ? [] : [line];
    });
  }

  #labelsAt(places: readonly number[]): Pick<Job, 'comment' | 'identifier'> {
    const parts = places.map((place) => (this.#lines[place] ?? '').replace(/^# ?/, '').split(`${IDENTIFIER}:`));
    const identifier = parts.findLast((part) => part.length > 1)?.[1]?.trim();
    return {
      comment: places.length > 0 ? tidyComment(parts.map(([words = '']) => words).join('\n')) : undefined,
      identifier: identifier === '' || identifier === NO_IDENTIFIER ? undefined : identifier,
    };
  }
}

export function tidyComment(comment: string): string {
  return comment
    .split('\n')
    .map((line) => line.trim())
    .join('\n')
    .trim();
}

/** Whether text would be read back as a job's identifier. */
export function holdsIdentifierTag(text: string): boolean {
  return text.includes(`${IDENTIFIER}:`);
}

export function linesOf({ schedule, cmd, comment, identifier, commented }: Job): string[] {
  const words = comment ? comment.split('\n') : [];
  if (identifier !== undefined) words.push([...words.splice(-1), `${IDENTIFIER}:${identifier}`].join(' '));
  return [...words.map((line) => `# ${line}`), `${commented ? DISABLED : ''}${schedule.join(' ')} ${cmd}`];
}
