import fs from 'node:fs';
import path from 'node:path';
import { checkout } from './bundle.mjs';

/**
 * The licences of the libraries that a bundle was made from, which must travel with their code.
 * @param {string[]} inputs Paths within the checkout.
 */
export function licensesOf(inputs) {
  const libraries = new Set(inputs.flatMap((input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []));
  const sections = [...libraries].sort().flatMap((library) => {
    const folder = path.join(checkout, library);
    const files = fs.readdirSync(folder).filter((name) => /^(licen[cs]e|notice)/i.test(name));
    const heading = `== ${library.replace(/.*node_modules\//, '')} ==`;
    const read = (/** @type {string} */ name) => fs.readFileSync(path.join(folder, name), 'utf8');
    // A few end their README with it.
    return [heading, ...(files.length > 0 ? files.map(read) : (/^#+ licen[cs]e.*/ims.exec(read('README.md')) ?? []))];
  });
  return sections.join('\n\n');
}
