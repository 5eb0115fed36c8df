// Runs a bundle with the bytecode that the build saved beside it. Another version of Node ignores the bytecode.
const fs = process.getBuiltinModule('node:fs');
const vm = process.getBuiltinModule('node:vm');

/**
 * @param {string} file
 * @param {Buffer} [cachedData]
 */
function compile(file, cachedData) {
  const source = fs.readFileSync(file, 'latin1');
  return new vm.Script(`(function (require, __dirname, importModule) {${source}\n})`, { filename: file, cachedData });
}

/** @param {string} name */
function launch(name) {
  const file = `${__dirname}/${name}.js`;
  /** @type {unknown} */
  const run = compile(file, fs.readFileSync(`${file}.bytecode`)).runInThisContext();
  // Code that comes from saved bytecode cannot use import(), so it borrows this module's.
  if (typeof run === 'function')
    Reflect.apply(run, undefined, [require, __dirname, (/** @type {string} */ url) => import(url)]);
}

module.exports = { compile, launch };
