import path from 'node:path';
import { run, type Order } from './tools';

export function writeTarball(release: string, { version, revision, isFast, folder }: Order): string {
  const name = `brine-${version}-${revision}`;
  const file = path.join(folder, `${name}-linux-${process.arch}.tar${isFast ? '' : '.gz'}`);
  const flags = ['--auto-compress', '--owner=0', '--group=0', `--transform=s,^\\.,${name},`];
  run('tar', '--create', `--file=${file}`, ...flags, `--directory=${release}`, '.');
  return file;
}
