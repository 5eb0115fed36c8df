import { isAbsolute } from 'node:path';
import * as z from 'zod/mini';
import { BrineError, str, type Dict, type Value } from '@brine/core';
import { filledText, numeric, text } from '../kinds';

const DIGESTS = ['plaintext', 'md5', 'sha1', 'sha224', 'sha256', 'sha384', 'sha512'] as const;

function passwordFileSchema() {
  const field = (fallback: number) => numeric(z.int().check(z.gte(1)), fallback);
  return z.strictObject({
    filename: z.string('expected the path of the password file').check(z.refine(isAbsolute, 'expected a full path')),
    filetype: z._default(z.enum(['text', 'htpasswd', 'htdigest'], 'expected text, htpasswd or htdigest'), 'text'),
    hashtype: z._default(z.enum(DIGESTS, `expected one of ${DIGESTS.join(', ')}`), 'plaintext'),
    field_separator: text(':'),
    username_field: field(1),
    password_field: field(2),
    realm: z.optional(filledText()),
  });
}

function programSchema() {
  const words = z.transform((written: unknown) => (typeof written === 'string' ? [written] : written));
  const expected = 'expected a program, or a list of a program and its arguments';
  return z.strictObject({ program: z.pipe(words, z.tuple([filledText()], z.string(expected), expected)) });
}

export type PasswordFile = z.output<ReturnType<typeof passwordFileSchema>>;

/** How one entry of `external_auth` checks a password. */
export type Login =
  | { readonly kind: 'sharedsecret'; readonly secret: string }
  | { readonly kind: 'file'; readonly file: PasswordFile }
  | { readonly kind: 'program'; readonly command: readonly [string, ...string[]] };

/** Undefined for one of Salt's logins that Brine lacks. Throws for a bad option. */
export function readLogin(eauth: string, options: Dict, sharedSecret: Value): Login | undefined {
  if (options.has('^program')) return { kind: 'program', command: checked(programSchema(), options).program };
  if (eauth === 'file') {
    const file = checked(passwordFileSchema(), options);
    if (file.filetype === 'htdigest' && file.realm === undefined) throw new BrineError('htdigest needs ^realm');
    return { kind: 'file', file };
  }
  if (eauth !== 'sharedsecret') return undefined;
  if (typeof sharedSecret === 'string' && sharedSecret !== '') return { kind: 'sharedsecret', secret: sharedSecret };
  throw new BrineError("it needs the setting 'sharedsecret', as text; put a number in quotes");
}

function checked<T>(schema: z.ZodMiniType<T>, options: Dict): T {
  const result = schema.safeParse(Object.fromEntries([...options].map(([key, value]) => [str(key).slice(1), value])));
  if (result.success) return result.data;
  const faults = result.error.issues.map((issue) =>
    issue.code === 'unrecognized_keys'
      ? `there is no option ^${issue.keys.join(', ^')}`
      : `^${String(issue.path[0])}: ${issue.message}`,
  );
  throw new BrineError(faults.join('; '));
}
