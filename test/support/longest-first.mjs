import path from 'node:path';
import Sequencer from '@jest/test-sequencer';

/** The longest suites, then the others that start programs, then the unit tests, which fill the gaps at the end. */
const ORDER = [
  'test/conformance/conformance.',
  'test/contract/contract.',
  'test/faults/',
  'test/packages/',
  'test/install/',
  'test/',
  'packages/',
];

/** @typedef {Parameters<Sequencer['sort']>[0]} Suites */

/** @param {Suites[number]} suite */
function rankOf(suite) {
  const name = path.relative(suite.context.config.rootDir, suite.path);
  return ORDER.findIndex((start) => name.startsWith(start));
}

/** In a new checkout Jest goes by the size of a file, and so would start some of the longest suites last. */
export default class LongestFirst extends Sequencer {
  /**
   * @override
   * @param {Suites} suites
   */
  async sort(suites) {
    return (await super.sort(suites)).toSorted((a, b) => rankOf(a) - rankOf(b));
  }
}
