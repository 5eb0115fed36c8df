import fc from 'fast-check';
import { excerpt } from '../errors';
import { repr } from '../values/print';
import { dict } from '../values/value';
import { secretsIn } from './leaves';
import { Redactor } from './redactor';
import { Secrets } from './secrets';

const hide = (secret, text) => new Secrets([secret].flat()).hide(text);
const base64 = (text) => Buffer.from(text).toString('base64');

describe('a secret is found', () => {
  const secret = `it's "Zq9" é/&\\x7Kp`;

  test.each([
    ['as it is', secret],
    ['in JSON', JSON.stringify(secret)],
    ['in JSON in JSON', JSON.stringify(JSON.stringify(secret))],
    ['in JSON that is ASCII', String.raw`"it's \"Zq9\" \u00e9/&\\x7Kp"`],
    ['in JSON that is safe in HTML', String.raw`"it\u0027s \"Zq9\" \u00e9/\u0026\\x7Kp"`],
    ['as Python prints it', repr(secret)],
    ['as Python prints its bytes', repr(Buffer.from(secret))],
    ["in YAML's single quotes, folded", `'it''s\n    "Zq9" é/&\\x7Kp'`],
    ["in YAML's double quotes", String.raw`"it's \"Zq9\" \xE9/&\\x7Kp"`],
    ["in the shell's quotes", `'it'"'"'s "Zq9" é/&\\x7Kp'`],
    ['in an address', 'it%27s%20%22Zq9%22%20%C3%A9%2F%26%5Cx7Kp'],
    ['in XML', 'it&apos;s &quot;Zq9&quot; é/&amp;\\x7Kp'],
    ['in base64', base64(secret)],
  ])('%s', (_, form) => {
    expect(hide(secret, `a = ${form};`)).toMatch(/^a = b?["'\\]*<redacted>["'\\]*;$/);
  });

  test.each(['u:', 'us:', 'use:'])('in the wrapped base64 of a longer text, after %s', (user) => {
    const long = 'Zq9x7Kp2'.repeat(9);
    expect(hide(long, base64(`${user}${long}\n`).replace(/.{76}/g, '$&\n'))).toMatch(/^.{3,6}<redacted>.{0,5}$/);
  });

  test('with the quotes and signs at its own ends', () => {
    expect(hide('-"Zq9x7Kp+', 'a = -"Zq9x7Kp+;')).toBe('a = <redacted>;');
  });

  test('line by line, and with short lines behind the margin of a diff', () => {
    const key = 'first-line-Zq9\nab\nlast-line-x7K\n';
    expect(hide(key, 'only last-line-x7K here')).toBe('only <redacted> here');
    expect(hide(key, '+first-line-Zq9\n+ab\n+last-line-x7K\n+port\n')).toBe('+<redacted>\n+port\n');
  });

  test('where an excerpt has cut it', () => {
    const [line] = excerpt(`Zq9x7Kp2mW4v ${'a'.repeat(140)} Zq9x7Kp2mW4v`.padStart(400), 320);
    expect(hide('Zq9x7Kp2mW4v', line)).not.toMatch(/Zq9|W4v/);
    const [cutAtStart] = excerpt(`${'a'.repeat(200)}Zq9x7Kp2mW4v${'a'.repeat(200)}`, 285);
    expect(cutAtStart).toMatch(/^ +\.\.\.Kp2mW4va/);
    expect(hide('Zq9x7Kp2mW4v', cutAtStart)).toMatch(/^ +<redacted>a/);
  });

  test('whatever it is and whatever stands around it', () => {
    const secrets = fc.array(fc.string({ minLength: 6, maxLength: 90, unit: 'grapheme' }), { minLength: 1 });
    const isHidden = (all, around) => {
      const shown = hide(all, all.join(around)).split('<redacted>');
      return all.every((each) => each.trim().length < 6 || !shown.some((part) => part.includes(each.trim())));
    };
    fc.assert(fc.property(secrets, fc.string(), isHidden), { seed: 8, numRuns: 60 });
  });
});

test('a short secret is hidden as a word, and a very short one only as a whole value', () => {
  expect(hide('root', 'root: chroot rooted\\nroot')).toBe('<redacted>: chroot rooted\\n<redacted>');
  expect(['on', 'on time'].map((text) => hide('on', text))).toEqual(['<redacted>', 'on time']);
  expect(hide(['', ' \n'], '')).toBe('');
});

test('a part of a secret that is an ordinary value is left alone', () => {
  expect(hide('postgres://app:Zq9x7Kp2@db.example.com', 'db.example.com')).toBe('db.example.com');
});

test('a hunk that adds a secret hides what it removes, and other hunks do not', () => {
  const diff = (old, next) => `--- \n+++ \n@@ -1,2 +1,2 @@\n a\n-${old}\n+pw=${next}\n@@ -9 +9 @@\n-port=1\n+port=2\n`;
  expect(hide('Zq9x7Kp2', diff('pw=forgotten', 'Zq9x7Kp2'))).toBe(diff('<redacted>', '<redacted>'));
});

test('the oldest secrets are forgotten, but none of the latest', () => {
  const batch = (name) => Array.from({ length: 12_000 }, (_, number) => `${name}-${number}`);
  const secrets = new Secrets(batch('old'));
  secrets.add(batch('new'));
  expect(secrets.list()).toEqual(batch('new'));
});

test('only the secrets that a value holds are in it', () => {
  const value = dict({ a: [1234, 'x one y'], two: Buffer.from([0xff, 0xfe]) });
  expect(secretsIn(value, ['1234', 'one', 'two', 'three', '\xff\xfe'])).toEqual(['1234', 'one', 'two', '\xff\xfe']);
});

describe('redacted data', () => {
  const redactor = (...secrets) => new Redactor(new Secrets(secrets));

  test('is the data itself where there are no secrets', () => {
    const value = dict({ a: ['b'] });
    expect(redactor().value(value)).toBe(value);
  });

  test('hides numbers, bytes and the value that a secret replaces, and leaves the original whole', () => {
    const value = () => dict({ pin: 4711, small: 1, raw: Buffer.from('\0é-Zq9x\0'), old: 'before', new: 'é-Zq9x' });
    const original = value();
    expect(redactor('4711', '1', 'é-Zq9x').value(original)).toEqual(
      dict({ pin: '<redacted>', small: 1, raw: Buffer.from('\0<redacted>\0'), old: '<redacted>', new: '<redacted>' }),
    );
    expect(original).toEqual(value());
  });

  test("keeps states apart, across batches, and keeps a result's shape", () => {
    const hiding = redactor('Zq9x7Kp2', 'mW4vR8tY', 'result', '1000');
    const state = (id, parent) => ({
      key: `a_|-${id}`,
      fields: dict({ result: true, __run_num__: 1000, __parent__: parent }),
    });
    const batches = [[state('Zq9x7Kp2')], [state('mW4vR8tY'), state('child', 'a_|-mW4vR8tY')]];
    expect(batches.flatMap((batch) => hiding.results(batch))).toEqual([
      state('<redacted>'),
      state('<redacted 2>'),
      state('child', 'a_|-<redacted 2>'),
    ]);
  });

  test('may contain itself', () => {
    const list = ['Zq9x7Kp2'];
    list.push(list);
    expect(redactor('Zq9x7Kp2').value(list)[1][1][0]).toBe('<redacted>');
  });
});
