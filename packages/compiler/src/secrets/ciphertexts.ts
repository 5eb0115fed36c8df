import type { Cipher } from '@brine/render';

const [BEGIN, END] = ['-----BEGIN PGP MESSAGE-----', '-----END PGP MESSAGE-----'];

/** The ciphertexts in a value, as Salt finds them: gpg's anywhere in it, and nacl's only as the whole of it. */
export function ciphertextsIn(cipher: Cipher, text: string): string[] {
  if (cipher === 'nacl') return /^NACL\[.*\]\n?$/.test(text) ? [text.trimEnd()] : [];
  return between(text, BEGIN, END).map((body) => BEGIN + body + END);
}

/** What stays of a text however YAML or JSON has quoted, folded and indented it. */
export function bare(text: string): string {
  return text.replace(/\\+[nr]?|\s+/g, '');
}

/** The ciphertexts of both kinds that stand anywhere in a file's text, each without its markers, and bare. */
export function bodiesIn(text: string): string[] {
  if (!text.includes('-----BEGIN') && !text.includes('NACL[')) return [];
  const whole = bare(text);
  return [...between(whole, bare(BEGIN), bare(END)), ...between(whole, 'NACL[', ']')];
}

function between(text: string, opening: string, closing: string): string[] {
  const parts = text.split(opening).slice(1);
  return parts.flatMap((part) => (part.includes(closing) ? part.slice(0, part.indexOf(closing)) : []));
}
