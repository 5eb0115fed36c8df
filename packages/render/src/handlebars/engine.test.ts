import { BrineError, dict, float, repr } from '@brine/core';
import fc from 'fast-check';
import { MAX_HANDLEBARS_WAITS } from '../limits';
import { failureOf, templatesWith } from '../scope.fixture';

const pillar = dict({
  a: 1,
  b: 2,
  ratio: float(1),
  on: true,
  nothing: null,
  markup: '<a & "b">',
  trap: '{{grains.id}}',
  names: ['x', 'y'],
  ports: new Map([
    [443, 'https'],
    [80, 'http'],
  ]),
  users: dict({ ann: dict({ keys: ['k1', 'k2'] }) }),
});

function render(text, fixture = {}) {
  const { templates } = templatesWith({ pillar, grains: dict({ id: 'web1' }), ...fixture });
  return templates.renderText('handlebars', { text, path: 't.hbs', saltenv: 'base' });
}

test.each([
  ['{{pillar.a}}{{pillar.b}}', '12'],
  ['{{pillar.markup}} {{{pillar.markup}}}', '<a & "b"> <a & "b">'],
  ['{{pillar.ratio}} {{pillar.on}} [{{pillar.nothing}}]', '1.0 true []'],
  ['{{pillar.names}} {{pillar.users}}', '["x", "y"] {"ann": {"keys": ["k1", "k2"]}}'],
  ['{{pillar.trap}}', '{{grains.id}}'],
  ['{{#each pillar.ports}}{{@key}}={{this}} {{/each}}', '443=https 80=http '],
  ['{{pillar.ports.[80]}} {{lookup pillar.ports 443}} {{pillar.names.length}}', 'http https 2'],
  [
    '{{#each pillar.users as |user name|}}{{#each user.keys}}{{name}}:{{.}}@{{../../grains.id}} {{/each}}{{/each}}',
    'ann:k1@web1 ann:k2@web1 ',
  ],
  ['{{#each pillar.ports}}{{../saltenv}}{{#unless @last}},{{/unless}}{{/each}}', 'base,base'],
  ['{{#if no.such}}a{{else if pillar.on}}b{{/if}}', 'b'],
  ['{{#each pillar.absent}}a{{else}}none{{/each}}', 'none'],
  ['{{#with pillar.users.ann}}{{keys.[0]}}{{/with}}', 'k1'],
  ['{{#pillar.names}}{{.}}{{/pillar.names}}{{^pillar.absent}}!{{/pillar.absent}}', 'xy!'],
  ['a\r\n  {{#if pillar.on}}\r\nb {{~! note ~}} c\r\n  {{/if}}\r\n\\{{d}}', 'a\nbc\n{{d}}'],
  ['', ''],
])('%j gives %j', async (text, expected) => {
  expect(await render(text)).toBe(expected);
});

test.each([
  ['a\n {{pilar.a}}', "t.hbs:2:4: 'pilar.a' is undefined; did you mean 'pillar'?"],
  ['{{#each pillar.name}}{{/each}}', "t.hbs:1:9: 'pillar.name' is undefined; did you mean 'names'?"],
  ['{{#each pillar.names}}{{grains.id}}{{/each}}', "from inside a block, write '@root.grains.id'"],
  ['{{salt "test.echo" absent}}', "t.hbs:1:20: 'absent' is undefined"],
  ['{{lookup pillar "absent"}}', `'lookup pillar "absent"' is undefined`],
  ['{{pillar.constructor}}', 'is undefined'],
  ['{{pillar.names.map}}', 'is undefined'],
  ['{{pillar.markup.__proto__}}', 'is undefined'],
  ['{{lookup pillar.names "constructor"}}', 'is undefined'],
  ['{{slat "a.b"}}', "there is no helper 'slat'; did you mean 'salt'?"],
  ['{{"salt" "a.b"}}', "'a.b' is not available"],
  ['{{salt 5}}', 'salt takes the name of a function first, not 5'],
  ['{{#if}}{{/if}}', '#if takes exactly one argument'],
  ['{{#eahc pillar.names}}{{/eahc}}', "did you mean 'each'?"],
  ['{{> header}}', 'partials and decorators are not supported'],
  ['a\n{{#if a}}{{/each}}', "t.hbs:2:4: if doesn't match each"],
  ['{{#if a}}', 'not closed'],
  ['\n{"a":{{pillar.a}}}', "t.hbs:2: Handlebars reads '}}}' as one mark"],
  ['{{.Id}}', 'put a backslash before it'],
])('%j is refused', async (text, expected) => {
  expect(await failureOf(() => render(text))).toContain(expected);
});

test('blocks may be nested deeply, but not without end', async () => {
  const nested = (depth) => render(`${'{{#if pillar}}'.repeat(depth)}x${'{{/if}}'.repeat(depth)}`);
  expect(await nested(100)).toBe('x');
  expect(await failureOf(() => nested(5000))).toContain('nested more than');
});

test('any jumble of tags gives text, or a message with a place', async () => {
  const word = fc.constantFrom(
    ...'if each with salt lookup pillar.names pillar this .. ../a @root @key "a" 1 null undefined true x=1 (lookup) log helperMissing blockHelperMissing constructor'.split(
      ' ',
    ),
    '(salt "a.b")',
    'as |a|',
    '[write text]',
    '[require value]',
  );
  const tag = fc
    .tuple(fc.constantFrom('', '', '#', '^'), word, fc.array(word, { maxLength: 2 }))
    .map(([mark, name, args]) => {
      const opening = `{{${mark}${[name, ...args].join(' ')}}}`;
      return mark ? `${opening}{{this}}{{/${name}}}` : opening;
    });
  await fc.assert(
    fc.asyncProperty(tag, async (text) => {
      const outcome = await Promise.resolve(render(text)).catch(
        (error) => error instanceof BrineError && error.place?.file,
      );
      expect(typeof outcome).toBe('string');
    }),
    { seed: 1, numRuns: 300 },
  );
});

describe('the salt helper', () => {
  const source = (text) => ({ text, path: 't.hbs', saltenv: 'base' });

  test('passes values as they are, and named ones in order', async () => {
    const functions = { 'test.arg': ({ args, kwargs }) => repr([args, kwargs]) };
    const text = await render('{{salt "test.arg" pillar.ports pillar.ratio z=1 a=true}}', { functions });
    expect(text).toBe("[[{443: 'https', 80: 'http'}, 1.0], {'z': 1, 'a': True}]");
  });

  test('makes each call once, whether it answers at once or later', async () => {
    let count = 0;
    const functions = { 'a.now': () => ++count, 'a.later': () => Promise.resolve([++count, ++count]) };
    const { templates, calls } = templatesWith({ functions });
    const text = '{{salt "a.now"}} {{#each (salt "a.later")}}{{this}}{{salt "a.later"}} {{/each}}{{salt "a.now"}}';
    expect(await templates.renderText('handlebars', source(text))).toBe('1 2[4, 5] 3[6, 7] 8');
    expect(calls).toHaveLength(5);
  });

  test('places a failure that comes later', async () => {
    const functions = { 'a.fail': () => Promise.reject(new BrineError('no luck')) };
    expect(await failureOf(() => render('a\nb {{salt "a.fail"}}', { functions }))).toMatch(/^t\.hbs:2:3: no luck/);
  });

  test('never hands one call the answer of another', async () => {
    const grains = dict();
    const functions = { 'a.set': () => Promise.resolve(grains.set('done', true)), 'a.other': () => 1 };
    const text = '{{#if grains.done}}{{salt "a.other"}}{{else}}{{salt "a.set"}}{{/if}}';
    expect(await failureOf(() => render(text, { grains, functions }))).toContain('reached a.other in place of a.set');
  });

  test('waits only so often', async () => {
    const many = dict({ items: Array(MAX_HANDLEBARS_WAITS + 1).fill(0) });
    const fixture = { pillar: many, functions: { 'a.later': () => Promise.resolve(null) } };
    const failure = await failureOf(() => render('{{#each pillar.items}}{{salt "a.later"}}{{/each}}', fixture));
    expect(failure).toContain(`at most ${MAX_HANDLEBARS_WAITS} calls`);
  });
});
