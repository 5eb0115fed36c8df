import { isTruthy, type Value } from '@brine/core';
import { asInteger, asString, optionalString, type Bound } from '../values/arguments';
import { iterate } from '../values/iteration';
import { escapedText, escapeHtml } from '../values/markup';
import { sliceText, textLength } from '../values/text';

const NAMED_HOST = String.raw`(?:https?://|www\.)(?:[\w%-]+\.)*(?:[a-z]{2,63}|xn--[\w%]{2,59})`;
const BARE_HOST = String.raw`(?:[\w%-]{2,63}\.)+(?:com|net|int|edu|gov|org|info|mil)`;
const NUMERIC_HOST = String.raw`https?://(?:\d{1,3}(?:\.\d{1,3}){3}|\[[\da-f]*:[\da-f]*:[\da-f:]*\])`;
const WEB_ADDRESS = String.raw`^(?:${NAMED_HOST}|${BARE_HOST}|${NUMERIC_HOST})(?::\d{1,5})?(?:[/?#].*)?$`;
const EMAIL_ADDRESS = /^(?!www\.|@)(?:mailto:)?([^:]+@\w[\w.-]*\.\w+)$/;
const LONGEST_ADDRESS = 4096;

/** The text as HTML, with its web and email addresses as links. */
export function urlize(value: Value, [limit = null, noFollow = false, target, rel, schemes]: Bound): string {
  const relations = new Set(['noopener', ...(optionalString(rel)?.match(/\S+/g) ?? [])]);
  if (isTruthy(noFollow)) relations.add('nofollow');
  const attributes = attribute('rel', [...relations].sort().join(' ')) + attribute('target', optionalString(target));
  const otherSchemes = iterate(schemes ?? []).map(asString);
  const webAddress = new RegExp(WEB_ADDRESS, 'i');

  function link(text: string): string {
    if (webAddress.test(text)) {
      const isLong = limit !== null && textLength(text) > asInteger(limit);
      const label = isLong ? `${sliceText(text, 0, asInteger(limit))}...` : text;
      return `<a href="${/^https?:/.test(text) ? '' : 'https://'}${text}"${attributes}>${label}</a>`;
    }
    const mailbox = EMAIL_ADDRESS.exec(text)?.[1];
    if (mailbox) return `<a href="mailto:${mailbox}">${mailbox}</a>`;
    const hasOtherScheme = otherSchemes.some((scheme) => text !== scheme && text.startsWith(scheme));
    return hasOtherScheme ? `<a href="${text}"${attributes}>${text}</a>` : text;
  }

  return escapedText(value).replace(/\S+/g, (word) => {
    if (word.length > LONGEST_ADDRESS) return word;
    const start = /^(?:\(|&lt;)*/.exec(word)?.[0].length ?? 0;
    const end = start + addressLength(word.slice(start));
    return word.slice(0, start) + link(word.slice(start, end)) + word.slice(end);
  });
}

function attribute(name: string, value: string | undefined): string {
  return value ? ` ${name}="${escapeHtml(value)}"` : '';
}

/** Punctuation at the end belongs to the sentence, but for brackets that the address itself opened. */
function addressLength(word: string): number {
  let end = word.search(/(?:[).,]|&gt;)*$/);
  const countOf = (mark: string) => word.slice(0, end).split(mark).length;
  for (const [opener, closer] of Object.entries({ '(': ')', '&lt;': '&gt;' })) {
    while (countOf(opener) > countOf(closer) && word.includes(closer, end))
      end = word.indexOf(closer, end) + closer.length;
  }
  return end;
}
