import { didYouMean, isDict, isList, str, type Dict, type Value } from '@brine/core';

/** What is wrong at one place of the config. It quotes no value, which could be a password. */
export interface GitFault {
  readonly path: readonly Value[];
  readonly message: string;
}

export interface Written {
  readonly value: Value;
  readonly path: readonly Value[];
}

/** What `git check-ref-format` refuses in a name, and a dash at its start. */
const NOT_A_REF = /^[-/.]|[^!-}\xa0-\uffff]|[\^:?*[\\]|\.\.|@\{|\/[/.]|(\.lock|[/.])$/;

/** Reads named parameters as Salt does, which takes a number for text and a text with commas for a list. */
export class Parameters {
  constructor(
    private readonly find: (name: string) => Written | undefined,
    private readonly faults: GitFault[],
  ) {}

  /** The settings whose names begin with `prefix`. */
  static of(values: Dict, prefix: string, faults: GitFault[]): Parameters {
    return new Parameters(
      (name) => present({ value: values.get(prefix + name) ?? null, path: [prefix + name] }),
      faults,
    );
  }

  /** These, overridden by a list such as `- root: salt`, in which only `known` names may stand. */
  overriddenBy(list: Written, known: readonly string[]): Parameters {
    const own = this.pairsIn(list);
    for (const [name, written] of own) {
      if (known.includes(name)) continue;
      // What stands where a name should may be an address that was indented too far.
      const which = /^\w+$/.test(name) ? `no parameter '${name}'${didYouMean(name, known)}` : 'no such parameter';
      this.refuse(written, `there is ${which}`);
    }
    return new Parameters((name) => present(own.get(name)) ?? this.find(name), this.faults);
  }

  /** The entries of a mapping, which is usually written as a list of mappings. */
  pairsIn({ value, path }: Written): Map<string, Written> {
    const pairs = new Map<string, Written>();
    for (const item of value === null ? [] : itemsOf({ value, path })) {
      if (!isDict(item.value)) this.refuse(item, "expected a line such as '- name: value'");
      else for (const [key, inner] of item.value) pairs.set(str(key), { value: inner, path: [...item.path, key] });
    }
    return pairs;
  }

  written(name: string): Written | undefined {
    return this.find(name);
  }

  refuse(where: Written | string, message: string): void {
    const path = typeof where === 'string' ? this.find(where)?.path : where.path;
    this.faults.push({ path: path ?? [], message: typeof where === 'string' ? `${where}: ${message}` : message });
  }

  /** Empty text counts as none. */
  text(name: string): string | undefined {
    const value = this.find(name)?.value ?? '';
    if (isList(value) || isDict(value)) this.refuse(name, 'expected text');
    else if (/[\0\r\n]/.test(str(value))) this.refuse(name, 'expected one line of text');
    else if (value !== '') return str(value);
    return undefined;
  }

  flag(name: string, fallback: boolean): boolean {
    const value = this.find(name)?.value ?? fallback;
    if (typeof value !== 'boolean') this.refuse(name, 'expected True or False');
    return value === true;
  }

  seconds(name: string): number | undefined {
    const text = this.text(name);
    if (text === undefined) return undefined;
    // A timer cannot wait much longer.
    if (Number(text) >= 1 && Number(text) <= 2_000_000) return Number(text);
    this.refuse(name, 'expected a number of seconds, from 1 to 2000000');
    return undefined;
  }

  list(name: string): string[] | undefined {
    const value = this.find(name)?.value;
    if (value === undefined) return undefined;
    const items = isList(value) || isDict(value) ? [value].flat() : str(value).split(',');
    if (items.some((item) => isList(item) || isDict(item))) this.refuse(name, 'expected a list of texts');
    return items.map((item) => str(item).trim()).filter((item) => item !== '');
  }

  ref(name: string): string | undefined {
    const ref = this.text(name);
    if (ref !== undefined && !isRef(ref)) this.refuse(name, 'expected the name of a branch or tag');
    return ref;
  }

  /** A folder within a tree, with a slash at its end, or empty for the top. */
  folder(name: string): string {
    const steps = (this.text(name) ?? '').replace(/^salt:\/\//, '').split('/');
    if (steps.includes('..')) this.refuse(name, "a folder cannot hold '..'");
    return steps.map((step) => (step === '' || step === '.' ? '' : `${step}/`)).join('');
  }
}

export function isRef(name: string): boolean {
  return !NOT_A_REF.test(name);
}

/** One item needs no list around it. */
export function itemsOf({ value, path }: Written): Written[] {
  return isList(value) ? value.map((item, index) => ({ value: item, path: [...path, index] })) : [{ value, path }];
}

function present(written: Written | undefined): Written | undefined {
  return written?.value === null ? undefined : written;
}
