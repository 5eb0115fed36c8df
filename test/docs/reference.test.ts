import fs from 'node:fs';
import path from 'node:path';
import { defineState, flag, optional, required, rest, text } from '@brine/functions';
import { referencePages } from '../../deploy/reference/pages';
import { runProgram } from '../support/programs';
import { removeFolder, scratchFolder } from '../support/scratch';

const checkout = path.join(__dirname, '../..');

function pagesIn(folder) {
  return Object.fromEntries(
    fs.readdirSync(folder).map((name) => [name, fs.readFileSync(path.join(folder, name), 'utf8')]),
  );
}

test('docs/reference is what `npm run reference` writes', async () => {
  const folder = scratchFolder();
  try {
    const { code, stderr } = await runProgram('npm', ['run', '-s', 'reference', folder], { cwd: checkout });
    expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
    expect(pagesIn(path.join(checkout, 'docs/reference'))).toEqual(pagesIn(folder));
  } finally {
    removeFolder(folder);
  }
});

test("a page has each argument's type, default and description, and those that are refused", () => {
  const state = defineState({
    name: 'app.tuned',
    summary: 'Tunes *.conf.',
    parameters: {
      name: required(text, 'One of `a|b`.'),
      quick: optional(flag, 'Skips <checks>.', false),
      more: rest(text, 'Others.'),
    },
    refuses: ['slow'],
    plan: () => undefined,
  });
  const page = referencePages({ states: [state], functions: [], runners: [], pureNames: new Set() }).get('app.md');
  expect(page.split('\n').filter(Boolean).slice(2)).toEqual([
    '## States',
    '### `app.tuned`',
    'Tunes \\*.conf.',
    '| Argument | Type | Default | Description |',
    '| --- | --- | --- | --- |',
    '| `name` | text | required | One of `a\\|b`. |',
    '| `quick` | True or False | `False` | Skips \\<checks>. |',
    '| `*more` | a list, each item text |  | Others. |',
    'Refused: `slow`.',
  ]);
});
