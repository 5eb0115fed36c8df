import fs from 'node:fs';
import { toPlain } from '@brine/core';
import { Repository } from '../../../../test/support/repository';
import { removeFolder, scratchFolder } from '../../../../test/support/scratch';
import { checkoutRevisions } from './checkouts';

const folder = scratchFolder();
afterAll(() => removeFolder(folder));

test('a root has the revision of the checkout around it, however git keeps that', () => {
  const repository = new Repository(`${folder}/main`);
  const revisionOf = (root) => Object.values(toPlain(checkoutRevisions([new Map([['__env__', [root]]])], ['dev'])));
  expect(revisionOf(`${folder}/main`)).toEqual([]);

  const first = repository.commit({ 'salt/top.sls': '' });
  expect(revisionOf(`${folder}/main/salt`)).toEqual([{ master: first }]);
  repository.git('worktree', 'add', '-b', 'a/master', `${folder}/dev`);
  const second = repository.commit();
  repository.git('pack-refs', '--all');
  fs.symlinkSync(`${folder}/main/salt`, `${folder}/current`);
  expect(revisionOf(`${folder}/current`)).toEqual([{ master: second }]);
  expect(revisionOf(`${folder}/__env__/salt`)).toEqual([{ 'a/master': first }]);

  repository.git('checkout', '--detach', first);
  expect(revisionOf(`${folder}/main`)).toEqual([{ HEAD: first }]);
  expect(revisionOf(`${folder}/main/absent`)).toEqual([]);
});
