import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { loadMasterConfig, masterShape } from './master';
import { loadMinionConfig, minionShape } from './minion';
import { namesIn } from './review';
import { SETTING_GROUPS } from './table';

const read = (path) => readFileSync(join(__dirname, '../../..', path), 'utf8');

describe.each([
  ['master', masterShape(), loadMasterConfig],
  ['minion', minionShape(), loadMinionConfig],
])('for the %s', (role, shape, load) => {
  const tabled = (verdict) =>
    SETTING_GROUPS.filter((group) => group.verdict === verdict).flatMap((group) => namesIn(group, role));

  test.each([
    ['Honoured settings', Object.keys(shape)],
    ['Fatal settings', tabled('fatal')],
    ['Settings that are not run', tabled('not run')],
  ])('docs/settings.md is right about "%s"', (heading, names) => {
    const sections = read('docs/settings.md').split(/^## /m);
    const section = sections.find((text) => text.startsWith(heading));
    const rows = section.match(new RegExp(`\\| (both|${role}) +\\|.*`, 'g'));
    const documented = rows.flatMap((row) => row.match(/(?<=`)[\w.]+(?=`)/g));
    expect(documented.sort()).toEqual(names.toSorted());
  });

  test('no honoured setting is also in the table', () => {
    const all = SETTING_GROUPS.flatMap((group) => namesIn(group, role));
    expect(all.filter((name) => name in shape)).toEqual([]);
  });

  test('the sample file shows only true defaults, and loads with no warning', () => {
    const dir = mkdtempSync(join(tmpdir(), 'brine-config-'));
    const loaded = (text) => {
      writeFileSync(join(dir, role), text);
      const { settings, report } = load(dir);
      return { settings, report };
    };
    try {
      const sample = read(`deploy/config/${role}`);
      const uncommented = sample.replace(/^#(?=\w| {2})/gm, '');
      const defaults = { settings: loaded('').settings, report: { warnings: [], fatal: [] } };
      expect(uncommented).toMatch(/^file_roots:\n {2}base:/m);
      expect(loaded(sample)).toEqual(defaults);
      expect(loaded(uncommented)).toEqual(defaults);
    } finally {
      rmSync(dir, { recursive: true });
    }
  });
});
