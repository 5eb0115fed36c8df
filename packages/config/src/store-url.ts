import * as z from 'zod/mini';

export const STORE_URL_FORM =
  'a URL such as postgres://USER@HOST:5432/DATABASE, with any special character in its password percent-encoded';

export function isStoreUrl(written: unknown): written is string {
  // An unescaped /, ? or # would make the rest of a password into a database's name, which errors quote.
  if (typeof written !== 'string' || !/^postgres(ql)?:\/\/[^\s/?#]*([/?][^\s@#]*)?$/.test(written)) return false;
  if (!URL.canParse(written) || /%(?![\da-f]{2})/i.test(written)) return false;
  const { hostname, searchParams } = new URL(written);
  return hostname !== '' || searchParams.has('host');
}

export function storeUrl() {
  return z.optional(z.custom<string>(isStoreUrl, `expected ${STORE_URL_FORM}`));
}
