import { maskPasswords } from './passwords';
import { createLogger } from './pino-logger';

test.each([
  ['https://ann:se@cret@example.com/app.git', 'https://<redacted>@example.com/app.git'],
  ['https://ann:se/cr et@example.com/app.git', 'https://<redacted>@example.com/app.git'],
  ["cannot read 'https://token@example.com/a@b'", "cannot read 'https://<redacted>@example.com/a@b'"],
  ['psql postgres://ann:secret@db/app', 'psql postgres://<redacted>@db/app'],
])('%s loses its password', (text, shown) => expect(maskPasswords(text)).toBe(shown));

test.each(['ssh://git@example.com:22/app', 'git@example.com:app', 'https://example.com:8443/@scope/name'])(
  '%s has none',
  (text) => expect(maskPasswords(text)).toBe(text),
);

test('the log shows none', () => {
  const messages = [];
  const log = createLogger({ console: { level: 'info', write: (_, message) => messages.push(message) } });
  log.info("git.latest 'https://ann:secret@example.com/app' failed");
  expect(messages).toEqual(["git.latest 'https://<redacted>@example.com/app' failed"]);
});
