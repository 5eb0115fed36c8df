import fs from 'node:fs';
import path from 'node:path';

const docs = path.join(__dirname, '../../docs');
const page = fs.readFileSync(path.join(docs, 'security.md'), 'utf8');

const files = new Map([...page.matchAll(/^\[([\w-]+)\]: (\S+)$/gm)].map(([, label, file]) => [label, file]));
const named = [...page.matchAll(/\["(.+?)"\]\[([\w-]+)\]/g)].map(([, title, label]) => [title, label]);

test.each(named)('the test "%s" exists', (title, label) => {
  expect(fs.readFileSync(path.join(docs, files.get(label)), 'utf8')).toContain(title);
});

test('each class of flaw names a test', () => {
  const rows = /^## Classes of flaw$(.*?)^## /ms.exec(page)[1].match(/^\|.*/gm).slice(2);
  expect(rows.length).toBeGreaterThanOrEqual(10);
  expect(rows.filter((row) => !/\["(.+?)"\]\[/.test(row))).toEqual([]);
});
