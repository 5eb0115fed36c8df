import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { ScratchHost } from './host.fixture';

const A_RECORD = Buffer.from('c00c000100010000003c0004c0000207', 'hex');

/** Answers every question for an A record with 192.0.2.7, and has no other records. */
function answerTo(question) {
  const end = question.indexOf(0, 12) + 5;
  const isForA = question.readUInt16BE(end - 4) === 1;
  const header = Buffer.from([...question.subarray(0, 2), 0x81, 0x80, 0, 1, 0, isForA ? 1 : 0, 0, 0, 0, 0]);
  return Buffer.concat([header, question.subarray(12, end), isForA ? A_RECORD : Buffer.alloc(0)]);
}

test('dig lists the records that a server has, and nothing for those that it lacks', async () => {
  const host = new ScratchHost();
  const server = createSocket('udp4');
  server.on('message', (question, { port, address }) => server.send(answerTo(question), port, address));
  await once(server.bind(0, '127.0.0.1'), 'listening');
  try {
    const nameserver = `nameserver=127.0.0.1:${server.address().port}`;
    expect((await host.call('dig.A', 'web.test', nameserver)).value).toEqual(['192.0.2.7']);
    expect((await host.call('dig.AAAA', 'web.test', nameserver)).value).toEqual([]);
    await expect(host.call('dig.A', 'web.test', 'nameserver=ns')).rejects.toThrow('must be an IP address');
  } finally {
    server.close();
    host.remove();
  }
});
