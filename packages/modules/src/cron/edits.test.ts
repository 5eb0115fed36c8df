import fc from 'fast-check';
import { Crontab } from './crontab';
import { removeJob, removeVariable, setJob, setVariable } from './edits';

const ALWAYS = { minute: '*', hour: '*', daymonth: '*', month: '*', dayweek: '*' };
const job = (cmd, more = {}, times = {}) => ({
  cmd,
  identifier: cmd,
  commented: false,
  when: { ...ALWAYS, ...times },
  ...more,
});

const BY_SALT = `0 0 * * * by-hand
# Lines below here are managed by Salt, do not edit
PATH=/bin
# Keeps a copy
# every night SALT_CRON_IDENTIFIER:nightly
7 3 * * * backup  --all X=1
# SALT_CRON_IDENTIFIER:report
#DISABLED#*/5 * * * mon report
1 * * * * unnamed
# SALT_CRON_IDENTIFIER:start
@reboot start`.split('\n');

test.each([
  job('backup  --all X=1', { identifier: 'nightly' }, { minute: 'random', hour: '2:4' }),
  job(
    'backup  --all X=1',
    { identifier: 'nightly', comment: 'Keeps a copy\nevery night\n' },
    { minute: '7', hour: '3' },
  ),
  job('report', { commented: true }, { minute: '*/5', dayweek: 'MON' }),
  job('unnamed', { identifier: undefined }, { minute: '1' }),
  job('start', { when: '@reboot' }),
])('$cmd is found as Salt wrote it', (wanted) => expect(setJob(BY_SALT, wanted)).toEqual({ status: 'present' }));

test('a job changes in its place, and keeps its comment', () => {
  const { lines } = setJob(BY_SALT, job('copy', { identifier: 'nightly', when: '@daily' }));
  expect(lines).toEqual(BY_SALT.with(5, '@daily copy'));
});

test('a job with no identifier is taken over by its command, but not one above the marker', () => {
  expect(setJob(BY_SALT, job('unnamed', {}, { minute: '1' })).lines).toEqual(
    BY_SALT.toSpliced(8, 0, '# SALT_CRON_IDENTIFIER:unnamed'),
  );
  expect(setJob(BY_SALT, job('by-hand')).status).toBe('new');
});

test('removal takes a job with its comments, or a variable', () => {
  expect(removeJob(BY_SALT, { cmd: 'old', identifier: 'nightly' }, () => true).lines).toEqual(BY_SALT.toSpliced(3, 3));
  expect(removeVariable(BY_SALT, 'PATH').lines).toEqual(BY_SALT.toSpliced(2, 1));
});

test('a new variable goes above the jobs', () => {
  expect(setVariable(BY_SALT, 'MAILTO', 'ops').lines).toEqual(BY_SALT.toSpliced(3, 0, 'MAILTO=ops'));
});

test.each([
  { minute: '60' },
  { hour: '1 2' },
  { month: '0' },
  { dayweek: 'jan' },
  { minute: '*/0' },
  { minute: '' },
  { hour: '1:24' },
])('%j is refused', (times) => expect(() => setJob([], job('x', {}, times))).toThrow('for cron'));

test('whatever its texts, a job is written once and then found', () => {
  const line = fc.string({ minLength: 1 }).map((text) => text.trim() || 'x');
  const comment = fc.array(fc.oneof(fc.string(), fc.constant('* * * * * more'))).map((lines) => lines.join('\n'));
  const property = fc.property(line, line, comment, fc.boolean(), (cmd, identifier, words, commented) => {
    const wanted = job(cmd, { identifier, comment: words, commented });
    const { lines } = setJob(BY_SALT, wanted);
    expect(new Crontab(lines).jobs).toHaveLength(5);
    expect(setJob(lines, wanted).status).toBe('present');
    expect(removeJob(lines, wanted, () => true).lines).toEqual(BY_SALT);
  });
  fc.assert(property, { seed: 1 });
});
