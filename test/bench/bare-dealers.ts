// The far ends of the bare sockets. Each connects, speaks once, and then echoes.
import { answer, routes } from '@brine/transport';
import { context, curveKeyPair, Dealer } from 'zeromq';
import { serveParent } from '../support/tool-process';
import { dial } from './bare-sockets';

async function echo(port: number, curveServerKey: string): Promise<void> {
  const { publicKey, secretKey } = curveKeyPair();
  const dealer = new Dealer({ curveServerKey, curvePublicKey: publicKey, curveSecretKey: secretKey });
  dealer.connect(`tcp://127.0.0.1:${port}`);
  await dealer.send('here');
  for await (const message of dealer) await dealer.send(message);
}

context.maxSockets = 20_000;
serveParent(
  routes<null>(
    answer(dial, ({ port, serverKey, count }) => {
      for (let made = 0; made < count; made++) void echo(port, serverKey);
      return null;
    }),
  ),
);
