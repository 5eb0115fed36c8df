import * as z from 'zod/mini';
import { nameColumn } from '../name-column';

type Parameter = string | number | boolean | Uint8Array | null | readonly (string | number | null)[];

const BYTEA_OID = 17;

/** A statement, or a piece of one. Values travel beside its text and never in it. */
export class Sql {
  constructor(
    readonly texts: readonly string[],
    readonly values: readonly (Parameter | Sql)[] = [],
  ) {}

  /** Numbers its parameters from the end of `parameters`, to which it adds them. */
  textWith(parameters: unknown[]): string {
    return this.texts.reduce((text, next, at) => {
      const value = this.values[at - 1] ?? null;
      if (value instanceof Sql) return text + value.textWith(parameters) + next;
      // Sent as bytes, a string suits a bytea column as well as a text one.
      return `${text}$${parameters.push(typeof value === 'string' ? Buffer.from(value) : value)}${next}`;
    });
  }
}

export function sql(texts: TemplateStringsArray, ...values: (Parameter | Sql)[]): Sql {
  return new Sql(texts, values);
}

/** With commas between them. */
export function joined(pieces: readonly Sql[]): Sql {
  return new Sql([...pieces.map((_, at) => (at === 0 ? '' : ', ')), ''], pieces);
}

/**
 * A condition that only checks the rows that others have found. The statistics of a table that has just filled say that
 * next to no row meets it, so the planner would start from it, and compare each such row with each that was named.
 */
export function onlyChecking(condition: Sql): Sql {
  return sql`coalesce(${condition}, false)`;
}

/** In PostgreSQL's binary form: `pg` would spell it out in hexadecimal, at twice the size. */
export function byteas(items: readonly (string | Uint8Array | null)[]): Sql {
  const size = items.reduce((sum, item) => sum + 4 + Buffer.byteLength(item ?? ''), 20);
  const array = Buffer.allocUnsafe(size);
  let at = 0;
  // One dimension, which may hold nulls, and counts from 1.
  for (const field of [1, 1, BYTEA_OID, items.length, 1]) at = array.writeInt32BE(field, at);
  for (const item of items) {
    const length = Buffer.byteLength(item ?? '');
    at = array.writeInt32BE(item === null ? -1 : length, at);
    if (typeof item === 'string') array.write(item, at);
    else if (item) array.set(item, at);
    at += length;
  }
  return sql`${array}::bytea[]`;
}

export function texts(items: readonly (string | null)[]): Sql {
  return sql`${items}::text[]`;
}

export function integers(items: readonly (number | null)[]): Sql {
  return sql`${items.map((item) => item && Math.floor(item))}::bigint[]`;
}

/** A stored job id is digits. What a user types may be more than a text column takes, so it gets a stand-in that sorts alike. */
export function jidText(jid: string): string {
  return jid.replace(/[^ -~]/g, (character) => (character < ' ' ? '\x01' : '\x7f'));
}

export function jids(items: readonly { jid: string }[]): Sql {
  return texts(items.map(({ jid }) => jidText(jid)));
}

export const countRow = z.object({ count: z.int() });
export const minionRow = z.object({ minion: nameColumn });
export const jidRow = z.object({ jid: z.string() });
/** Names an item of the arrays that a statement was given, counting from 1. */
export const placeRow = z.object({ place: z.int() });

/** For each of `items`, whether one of `rows` names it. */
export function areNamed(items: readonly unknown[], rows: readonly { place: number }[]): boolean[] {
  const places = new Set(rows.map(({ place }) => place));
  return items.map((_, at) => places.has(at + 1));
}
