import { either, flag, integer, oneOf, optional, type Arguments } from '@brine/functions';
import { checkoutParameters, operand, updatingParameters } from './parameters';

export const latestParameters = {
  ...checkoutParameters,
  rev: optional(operand, 'The branch, tag or commit of the repository to be at.', 'HEAD'),
  branch: optional(operand, 'The local branch to be on. By default the checkout stays on the one that it has.'),
  ...updatingParameters,
  update_head: optional(flag, 'Whether to move the checkout, or only to fetch.', true),
  force_fetch: optional(flag, "Whether to accept that the repository's branches were rewritten.", false),
  force_reset: optional(
    either(flag, oneOf('remote-changes')),
    'Whether to discard local commits and changes. With remote-changes, only when there is somewhere else to go.',
    false,
  ),
  bare: optional(flag, 'Whether the clone has no working tree.', false),
  mirror: optional(flag, 'Whether it is a bare clone of every ref.', false),
  fetch_tags: optional(flag, 'Whether to fetch every tag.', true),
  sync_tags: optional(flag, 'Whether to delete the tags that the repository does not have.', true),
  depth: optional(integer, 'How many commits a new clone holds. Such a checkout follows only rev, and no other tags.'),
  refspec_branch: optional(operand, 'A glob for the branches to fetch.', '*'),
  refspec_tag: optional(operand, 'A glob for the tags to fetch.', '*'),
};

export type LatestArguments = Arguments<typeof latestParameters>;
