import { parseSaltUrl } from './files';

test.each([
  ['salt://web/app.conf', { path: 'web/app.conf' }],
  ['salt:///web', { path: 'web' }],
  ['salt://web?saltenv=dev', { path: 'web', saltenv: 'dev' }],
  ['salt://what?.txt', { path: 'what?.txt' }],
  ['/srv/salt://web', undefined],
  ['https://example.com/web', undefined],
])('%s is read as %j', (url, parts) => {
  expect(parseSaltUrl(url)).toEqual(parts);
});
