import { dict, float } from '@brine/core';
import { detailsOf, headingOf, textOf } from './wording';

const changesOf = (changes) => detailsOf({ name: '', comment: '', warnings: [], changes }, 100).changes;

it('keeps what JSON would alter', () => {
  const value = new Map([
    [2, float(1)],
    [1, 2n ** 70n],
    ['__proto__', NaN],
  ]);
  expect(textOf(value, 100)).toBe('2: 1.0\n1: 1180591620717411303424\n__proto__: .nan');
});

it('says how much of a text it has cut', () => {
  expect(textOf('a'.repeat(1503), 3)).toBe('aaa [and 1,500 more characters]');
});

it("finds each file's diff, and takes no other text for one", () => {
  const diff = '--- \n+++ \n@@ -1 +1 @@\n-a\n+b\n';
  expect(changesOf(dict({ '/a': dict({ diff }), '/b': dict({ diff: 'New file' }), stdout: diff, stderr: '' }))).toEqual(
    [
      { label: '/a diff', text: diff, isDiff: true },
      { label: '/b diff', text: 'New file', isDiff: false },
      { label: 'stdout', text: diff, isDiff: false },
    ],
  );
});

it("dates a job by its minion's id for it, unless that names no time", () => {
  const job = { jid: '20261229101500123000', calls: [], target: '', targetType: 'glob', user: '' };
  const timeWith = (ownJid) => new Date(headingOf({ ...job, ownJid }).startedAt).toISOString();
  expect(timeWith('20261228090000000000')).toBe('2026-12-28T09:00:00.000Z');
  expect(timeWith('99999999999999999999')).toBe('2026-12-29T10:15:00.123Z');
});

it("names a target's type where its text does not tell", () => {
  const targetOf = (target, targetType) => headingOf({ jid: '', calls: [], user: '', target, targetType }).target;
  expect([targetOf('role:db', 'pillar'), targetOf('I@role:db', 'compound')]).toEqual(['role:db (pillar)', 'I@role:db']);
});
