import type { Catalog, FileNeed } from '@brine/core';

/** The file that each state names as its `source`. Of a list of them, it is not yet known which will be read. */
export function* sourcesOf({ states }: Catalog): Generator<FileNeed> {
  for (const { args, saltenv } of states) {
    const address = args.get('source');
    if (typeof address === 'string') yield { address, saltenv };
  }
}
