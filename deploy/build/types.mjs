import fs from 'node:fs';
import path from 'node:path';
import { checkout } from './bundle.mjs';

/** What the package exports for a site's own JavaScript. Each file holds only types, and imports nothing. */
const SITE_TYPES = {
  transforms: 'packages/catalog/src/transforms/interface.ts',
  modules: 'packages/minion/src/site/interface.ts',
};

/** @param {string} folder */
export function writeTypes(folder) {
  fs.rmSync(folder, { recursive: true, force: true });
  fs.mkdirSync(folder, { recursive: true });
  for (const [name, source] of Object.entries(SITE_TYPES)) {
    fs.copyFileSync(path.join(checkout, source), path.join(folder, `${name}.d.ts`));
  }
  const lines = Object.keys(SITE_TYPES).map((name) => `export * from './${name}.js';\n`);
  fs.writeFileSync(path.join(folder, 'index.d.ts'), lines.join(''));
}
