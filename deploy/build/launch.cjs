// Runs a bundle, with the bytecode that the build saved beside it if there is any. Another Node ignores that bytecode.
const fs = process.getBuiltinModule('node:fs');
const vm = process.getBuiltinModule('node:vm');

const START_MS = 40;

/**
 * @param {string} file
 * @param {Buffer} [cachedData]
 */
function compile(file, cachedData) {
  return new vm.Script(fs.readFileSync(file, 'latin1'), { filename: file, cachedData });
}

/**
 * Code that comes from saved bytecode cannot use `import()`, so it borrows this module's.
 * @param {string} url
 */
function importModule(url) {
  return import(url);
}

/** @param {string} name */
function run(name) {
  const file = `${__dirname}/${name}.js`;
  const bytecode = `${file}.bytecode`;
  const script = compile(file, fs.existsSync(bytecode) ? fs.readFileSync(bytecode) : undefined);
  /** @type {unknown} */
  const main = script.runInThisContext();
  if (typeof main === 'function') Reflect.apply(main, undefined, [require, __dirname, importModule]);
  return script;
}

/**
 * With `flags`, V8 is given them once the start is over. Any flag makes it refuse saved bytecode, Node's own included.
 * @param {string} name
 * @param {string} [flags]
 */
function launch(name, flags) {
  run(name);
  if (flags) setTimeout(() => process.getBuiltinModule('node:v8').setFlagsFromString(flags), START_MS).unref();
}

/**
 * Runs a bundle, and adds all that it had to compile to its saved bytecode.
 * @param {string} name
 */
function rehearse(name) {
  const script = run(name);
  process.on('exit', () => fs.writeFileSync(`${__dirname}/${name}.js.bytecode`, script.createCachedData()));
}

module.exports = { compile, launch, rehearse };
