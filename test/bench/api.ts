import { Api, SHARED_SECRET } from '../support/api';
import { runProgram } from '../support/programs';
import { MINION, withFleet } from './fleets';
import { ratioRow, type Row, type Timed } from './measure';

const ROUNDS = 21;
const USER = 'bench';
const BOUND = { atMost: 1 };

/** A ping through the API beside one through `salt`. Each side starts a process, and the API's opens a connection. */
export async function api(): Promise<Row[] | string> {
  if (!(await runProgram('curl', ['--version']).catch(() => undefined))) return 'it needs curl';
  const server = await Api.create();
  return withFleet({ master: server.settings({ [USER]: [{ 'web*': ['test.ping'] }] }) }, async (fleet) => {
    await server.start(fleet);
    const isRight = (stdout: string): boolean => stdout.includes(`"${MINION}": true`);
    const bySalt: Timed = { run: () => fleet.salt('--out=json', MINION, 'test.ping'), isRight };
    const byCurl = (fields: Readonly<Record<string, string>>): Timed => {
      const form = new URLSearchParams({ client: 'local', tgt: MINION, fun: 'test.ping', ...fields }).toString();
      return { run: () => runProgram('curl', ['-sS', '--noproxy', '*', `${server.url}/run`, '-d', form]), isRight };
    };
    try {
      const withToken = byCurl({ token: await server.logIn(USER) });
      const withPassword = byCurl({ eauth: 'sharedsecret', username: USER, password: SHARED_SECRET });
      return [
        await ratioRow(
          'A ping by curl through the API, with a token / through salt',
          ROUNDS,
          [withToken, bySalt],
          BOUND,
        ),
        await ratioRow('The same, with a password', ROUNDS, [withPassword, bySalt], BOUND),
      ];
    } finally {
      await server.stop();
    }
  });
}
