import { rm } from 'node:fs/promises';
import { dict } from '@brine/core';
import { alreadyRight, defineState, optional, required, text, type DeclaredStateFunction } from '@brine/functions';
import { hashFile } from '../host/hash';
import { withoutCredentials } from '../host/http';
import { fileAt } from '../host/paths';
import { cachePath, cacheSource } from './cache';
import { downloadPath } from './download';
import { planWithoutSource } from './awaited-source';
import { findSource, SIGNATURE_ARGUMENTS, verificationParameters } from './source';

const addressParameters = {
  name: required(text, 'The address of the file.'),
  saltenv: optional(text, 'The environment of a salt:// address that names none.'),
};

export const cacheStates: readonly DeclaredStateFunction[] = [
  defineState({
    name: 'file.cached',
    summary: "Keeps a copy of a file in the minion's cache, where cp.is_cached finds it.",
    parameters: { ...addressParameters, ...verificationParameters },
    refuses: ['use_etag', ...SIGNATURE_ARGUMENTS],
    async plan(args, context) {
      const { name: address, saltenv = context.saltenv } = args;
      const shown = withoutCredentials(address);
      const source = await findSource([{ address }], { ...args, name: '', saltenv, verifiesRoots: true }, context);
      const comment = `${shown} would be cached`;
      if (!source) return planWithoutSource([{ address }], saltenv, { comment, changes: dict({ hash: null }) });
      const path = cachePath(address, saltenv, context);
      if (path === undefined) return alreadyRight(`File ${source.path} is present on the minion`);
      const { type, hex } = source.digest;
      const old = fileAt(path) ? await hashFile(path, type) : null;
      if (old === hex) return alreadyRight(`File is already cached to ${path} with hash ${hex}`);
      await source.fetch();
      const changes = dict({ hash: dict({ old, new: hex }) });
      const apply = async () => ({
        result: true,
        comment: `File is cached to ${await cacheSource(source, context)}`,
        changes,
      });
      return { kind: 'change', comment, changes, creates: [{ kind: 'file', name: path }], apply };
    },
  }),
  defineState({
    name: 'file.not_cached',
    summary: "Removes the copy that file.cached or cp.cache_file put in the minion's cache.",
    parameters: addressParameters,
    plan({ name, saltenv }, context) {
      const path = cachePath(name, saltenv ?? context.saltenv, context);
      if (path === undefined) return alreadyRight(`File ${withoutCredentials(name)} is a local path, no action taken`);
      const copies = [path, downloadPath(name, context)].filter(fileAt);
      if (copies.length === 0) return alreadyRight(`${withoutCredentials(name)} is not cached`);
      const changes = dict({ deleted: true });
      return {
        kind: 'change',
        comment: `${path} would be deleted`,
        changes,
        async apply() {
          for (const copy of copies) await rm(copy, { force: true });
          return { result: true, comment: `${path} was deleted`, changes };
        },
      };
    },
  }),
];
