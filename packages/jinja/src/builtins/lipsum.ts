import { checkItemCount } from '../limits';
import { capitalize } from '../values/text';

const WORDS =
  'lorem ipsum dolor sit amet consectetur adipiscing elit sed do eiusmod tempor incididunt ut labore et dolore magna ' +
  'aliqua enim ad minim veniam quis nostrud exercitation ullamco laboris nisi aliquip ex ea commodo consequat';

/** Filler text: `count` paragraphs of `min` to `max - 1` words. */
export function lipsum(count: number, html: boolean, min: number, max: number): string {
  checkItemCount(count * Math.max(min, max, 1));
  const paragraphs = Array.from({ length: count }, () => paragraph(between(min, max)));
  return html ? paragraphs.map((text) => `<p>${text}</p>`).join('\n') : paragraphs.join('\n\n');
}

function paragraph(length: number): string {
  const vocabulary = WORDS.split(' ');
  const words = Array.from({ length }, () => vocabulary[between(0, vocabulary.length)]);
  const sentences = [];
  for (let start = 0, end; start < length; start = end) {
    end = start + between(10, 20);
    sentences.push(`${capitalize(words.slice(start, end).join(' '))}.`);
  }
  return sentences.join(' ');
}

function between(low: number, high: number): number {
  return low + Math.floor(Math.random() * (high - low));
}
