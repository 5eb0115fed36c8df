import { compareText } from '@brine/core';
import { compareVersions } from '@brine/render';
import { definePure } from '../declare/define';
import { flag, optional, otherNamed, required, text } from '../declare/parameters';

export const pkgFunctions = [
  definePure({
    name: 'pkg.version_cmp',
    summary: "Orders two versions by the rules of the minion's package manager: -1, 0 or 1.",
    parameters: {
      pkg1: required(text, 'The first version.'),
      pkg2: required(text, 'The second version.'),
      ignore_epoch: optional(flag, 'Whether to leave out what comes before a colon.', false),
      kwargs: otherNamed('Ignored, as in Salt.'),
    },
    run: ({ pkg1, pkg2, ignore_epoch }, { grains }) =>
      comparePackageVersions(grains.get('os_family'), pkg1, pkg2, ignore_epoch),
  }),
];

/** Orders two versions as the package manager of an `os_family` does: -1, 0 or 1. */
export function comparePackageVersions(family: unknown, first: string, second: string, ignoreEpoch: boolean): number {
  const [left, right] = [partsOf(first), partsOf(second)];
  const byEpoch = ignoreEpoch ? 0 : compareDigits(left.epoch, right.epoch);
  if (family === 'Debian')
    return byEpoch || compareDebian(left.upstream, right.upstream) || compareDebian(left.release, right.release);
  if (family !== 'RedHat' && family !== 'Suse')
    return byEpoch || compareVersions(left.withoutEpoch, right.withoutEpoch);
  // To RPM, a version with no release stands for all of its releases.
  const byRelease = left.release && right.release ? compareRpm(left.release, right.release) : 0;
  return byEpoch || compareRpm(left.upstream, right.upstream) || byRelease;
}

function partsOf(version: string) {
  const [, epoch = '', withoutEpoch = ''] = /^(?:(\d+):)?(.*)$/s.exec(version) ?? [];
  const [, upstream = withoutEpoch, release = ''] = /^(.*)-([^-]*)$/s.exec(withoutEpoch) ?? [];
  return { epoch, withoutEpoch, upstream, release };
}

function compareDigits(left: string, right: string): number {
  return Math.sign(Number(BigInt(left) - BigInt(right)));
}

/** The first difference between two runs of pieces, where one that has ended goes on with empty pieces. */
function comparePieces(
  left: string[],
  right: string[],
  compare: (a: string, b: string, index: number) => number,
): number {
  for (let index = 0; index < Math.max(left.length, right.length); index++) {
    const order = compare(left[index] ?? '', right[index] ?? '', index);
    if (order !== 0) return Math.sign(order);
  }
  return 0;
}

/** Text and numbers take turns. In text `~` comes first, then the end, then letters, then all else. */
function compareDebian(left: string, right: string): number {
  const weight = (character: string): number => {
    if (character === '~' || character === '') return -character.length;
    return character.charCodeAt(0) + (/[a-z]/i.test(character) ? 0 : 256);
  };
  return comparePieces(left.split(/(\d+)/), right.split(/(\d+)/), (a, b, index) =>
    index % 2 === 1 ? compareDigits(a, b) : comparePieces(a.split(''), b.split(''), (x, y) => weight(x) - weight(y)),
  );
}

const RPM_PIECE_ORDER = [/^~/, /^$/, /^\^/, /^[a-z]/i, /^\d/];

/** Punctuation only parts the pieces, whose kinds are in the order above. */
function compareRpm(left: string, right: string): number {
  const piecesOf = (version: string): string[] => version.match(/\d+|[a-z]+|[~^]/gi) ?? [];
  const rank = (piece: string): number => RPM_PIECE_ORDER.findIndex((kind) => kind.test(piece));
  return comparePieces(
    piecesOf(left),
    piecesOf(right),
    (a, b) => rank(a) - rank(b) || (/^\d/.test(a) ? compareDigits(a, b) : compareText(a, b)),
  );
}
