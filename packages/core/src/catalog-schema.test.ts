import { catalogSchema, decodeAs, encode } from './index';

const plain = {
  ...{ id: 'a', module: 'file', fun: 'managed', name: 7, sls: 's', saltenv: 'base', args: new Map([['mode', 644]]) },
  place: { file: 's.sls', line: 1, column: 2 },
};

function read(state) {
  return decodeAs(catalogSchema, encode({ states: [state], groups: [], listeners: [], warnings: [] })).states[0];
}

test.each([{}, { requisites: new Map([['watch', [0]]]) }, { warnings: ['w'] }, { place: { file: 'f', line: 3 } }])(
  'a state arrives whole with %p',
  (more) => expect(read({ ...plain, ...more })).toEqual({ ...plain, ...more }),
);

test.each([
  ...['id', 'module', 'fun', 'sls', 'saltenv', 'args', 'place'].map((field) => [field, { [field]: 1 }]),
  ['name', { name: undefined, onlyProbed: true }],
  ['place.line', { place: { file: 'f', line: 1.5 } }],
  ['place.column', { place: { file: 'f', line: 1, column: 'c' } }],
  ['requisites.watch.0', { requisites: new Map([['watch', ['0']]]) }],
  ['requisites.other', { requisites: new Map([['other', [0]]]) }],
  ['warnings', { warnings: 'w' }],
])('a fault in %s is named', (field, fault) => {
  expect(() => read({ ...plain, ...fault })).toThrow(`'states.0.${field}' is missing or malformed`);
});
