/** A line of a hosts file that gives names to an address. */
interface Entry {
  readonly ip: string;
  readonly names: readonly string[];
  readonly comment: string;
}

function parse(line: string): Entry | undefined {
  const [data = '', ...remarks] = line.split('#');
  const [ip = '', ...names] = data.trim().split(/\s+/);
  return ip === '' ? undefined : { ip, names, comment: remarks.join('#').trim() };
}

function format({ ip, names, comment }: Entry): string {
  return [ip, names.join(' '), comment && `# ${comment}`].filter((part) => part !== '').join('\t\t');
}

/** A hosts file, laid out as Salt lays it out. Comment lines, blank lines and the order of lines are kept. */
export class HostsTable {
  constructor(public lines: readonly string[]) {}

  get entries(): Entry[] {
    return this.lines.flatMap((line) => parse(line) ?? []);
  }

  namesOf(address: string): string[] {
    return this.entries.flatMap(({ ip, names }) => (ip === address ? names : []));
  }

  addressesOf(name: string): string[] {
    return [...new Set(this.entries.filter(({ names }) => names.includes(name)).map(({ ip }) => ip))];
  }

  commentOf(address: string): string {
    return this.entries.findLast(({ ip, comment }) => ip === address && comment !== '')?.comment ?? '';
  }

  /** Adds a name to the first line of its address, and aligns every entry. */
  add(ip: string, name: string): void {
    const entries = this.lines.map(parse);
    const first = entries.find((entry) => entry?.ip === ip);
    const lines = entries.map((entry, index) => {
      if (!entry) return this.lines[index] ?? '';
      return format(entry === first ? { ...entry, names: [...entry.names, name] } : entry);
    });
    this.lines = first ? lines : [...lines, format({ ip, names: [name], comment: '' })];
  }

  remove(ip: string, name: string): void {
    this.#rewrite(ip, (entry, line) => {
      const names = entry.names.filter((each) => each !== name);
      if (names.length === entry.names.length) return [line];
      // Salt spaces this line in its own way, and files stay alike across a fleet that runs both.
      return names.length > 0 ? [`${ip}\t\t${names.join(' ')} ${entry.comment && `# ${entry.comment}`}`] : [];
    });
  }

  setComment(ip: string, comment: string): void {
    this.#rewrite(ip, (entry) => [format({ ...entry, comment })]);
  }

  /** Leaves one line for an address, or none if it is to have no names. */
  setNames(ip: string, names: readonly string[], comment = this.commentOf(ip)): void {
    const due = names.length > 0 ? [format({ ip, names, comment })] : [];
    this.#rewrite(ip, () => due.splice(0));
    this.lines = [...this.lines, ...due];
  }

  #rewrite(ip: string, replacement: (entry: Entry, line: string) => string[]): void {
    this.lines = this.lines.flatMap((line) => {
      const entry = parse(line);
      return entry?.ip === ip ? replacement(entry, line) : [line];
    });
  }
}
