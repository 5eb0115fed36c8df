import fs from 'node:fs';
import path from 'node:path';
import { loadMasterConfig, loadMinionConfig } from '@brine/config';
import { load, YAML11_SCHEMA } from 'js-yaml';
import { Fleet } from '../support/fleet';
import { removeFolder, scratchFolder, writeFiles } from '../support/scratch';
import { waitFor } from '../support/wait';

// No container engine is used: this holds the files to the checkout, to the commands and to each other.
const HERE = 'deploy/container';
const read = (file) => fs.readFileSync(path.join(HERE, file), 'utf8');
const containerfile = read('Containerfile');
const { master1, master2, postgres } = load(read('compose.yaml'), { schema: YAML11_SCHEMA }).services;

let folder;
beforeAll(() => {
  folder = scratchFolder();
  writeFiles(folder, {
    master: read('master'),
    'master.d/cluster.conf': read('master.d/cluster.conf'),
    minion: /```yaml\n([^`]+)/.exec(read('README.md'))[1],
  });
});
afterAll(() => removeFolder(folder));

test('all that the image copies is in the checkout', () => {
  const context = path.join(HERE, master1.build.context);
  const sources = containerfile.match(/(?<=^COPY )(?!--from).*(?= \S+$)/gm).flatMap((line) => line.split(' '));
  expect(sources).toContain('packages');
  expect([master1.build.dockerfile, ...sources].filter((each) => !fs.existsSync(path.join(context, each)))).toEqual([]);
});

test("the masters' config needs no warning, and names the database without its password", () => {
  const { report } = loadMasterConfig(folder);
  expect(report).toEqual({ warnings: [], fatal: [] });
  const { username, password, hostname, pathname } = new URL(load(read('master.d/cluster.conf')).store);
  const { POSTGRES_USER, POSTGRES_DB, POSTGRES_PASSWORD } = postgres.environment;
  expect([username, password, hostname, pathname]).toEqual([POSTGRES_USER, '', 'postgres', `/${POSTGRES_DB}`]);
  expect(POSTGRES_PASSWORD).toMatch(/^\$\{\w+:\?/);
  expect(master2.environment.PGPASSWORD).toBe(POSTGRES_PASSWORD);
});

test("the image's user owns the folders that the master writes, and the volumes are where it looks", () => {
  const { pki_dir, cachedir, sock_dir, pidfile } = loadMasterConfig(folder).settings;
  const owned = /-o brine -g brine -m 700 (.*)/.exec(containerfile)[1].split(' ');
  expect(new Set(owned)).toEqual(new Set([pki_dir, cachedir, sock_dir, path.dirname(pidfile)]));
  for (const { volumes } of [master1, master2]) expect(volumes).toContain(`pki:${pki_dir}`);
});

test("the README's minion finds both ports of both masters", () => {
  const { publish_port, ret_port } = loadMasterConfig(folder).settings;
  const published = [master1, master2].map(({ ports }) => ports.map((each) => /\d+:\d+$/.exec(each)[0]));
  const { masters } = loadMinionConfig(folder).settings;
  expect(published).toEqual(masters.map(({ keyPort, port }) => [`${keyPort}:${publish_port}`, `${port}:${ret_port}`]));
});

test("the health check passes only while the image's command runs", async () => {
  const [check, daemon] = containerfile.match(/(?<=CMD )\[.*/g).map((each) => JSON.parse(each));
  const fleet = await Fleet.create();
  const start = ([command, ...args]) => fleet.start(command, 'master', args);
  const master = start(daemon);
  try {
    await waitFor('the check to pass', async () => (await start(check).finished).code === 0);
    await master.stop();
    expect((await start(check).finished).code).toBe(1);
  } finally {
    await master.stop();
    await fleet.remove();
  }
});
