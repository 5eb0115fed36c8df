import { build } from 'esbuild';
import { checkout } from './bundle.mjs';

/**
 * Writes the web console's files, for salt-api to serve.
 * @param {string} folder
 * @returns {Promise<string[]>} The files that they were made from.
 */
export async function bundleConsole(folder) {
  const { metafile } = await build({
    absWorkingDir: checkout,
    entryPoints: ['index.html', 'icon.svg', 'main.tsx', 'styles/main.css'].map(
      (name) => `packages/console/src/${name}`,
    ),
    entryNames: '[name]',
    outdir: folder,
    loader: { '.html': 'copy', '.svg': 'copy', '.woff2': 'file' },
    bundle: true,
    splitting: true,
    format: 'esm',
    target: 'es2023',
    minify: true,
    metafile: true,
    logLevel: 'warning',
  });
  return Object.keys(metafile.inputs);
}
