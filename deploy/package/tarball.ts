import path from 'node:path';
import { run, type Order } from './tools';

export function writeTarball(release: string, { version, revision, isFast, folder }: Order): string {
  const name = `brine-${version}-${revision}`;
  const file = path.join(folder, `${name}-linux-${process.arch}.tar.gz`);
  const flags = [
    '--owner=0',
    '--group=0',
    `--transform=s,^\\.,${name},`,
    `--use-compress-program=gzip -${isFast ? 1 : 9}`,
  ];
  run('tar', '--create', `--file=${file}`, ...flags, `--directory=${release}`, '.');
  return file;
}
