import { requirementsIn } from './requirements';

test.each([
  ['Django[argon2,bcrypt] >= 4.2, < 5', 'Django', '>=4.2,<5'],
  ['six==1.16.0 --hash=sha256:00', 'six', '==1.16.0'],
  ['app @ https://example.org/app.zip', 'app', ''],
  ['-e git+https://example.org/a.git@v1#egg=my.app', 'my.app', ''],
  ['/srv/my_app-1.0-py3-none-any.whl', 'my_app', '==1.0'],
  ['app-1.0.tar.gz', undefined, ''],
  ['./app', undefined, ''],
])('%s', (line, name, specifier) => {
  expect(requirementsIn(['--no-index', line])).toMatchObject([{ name, specifier }]);
});
