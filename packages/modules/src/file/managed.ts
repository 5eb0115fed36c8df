import { defineState, type Plan, type PlanContext } from '@brine/functions';
import { withAttributes } from './attributes';
import { candidatesOf, contentOf, givesContent } from './managed-content';
import { managedParameters, REFUSED_BY_MANAGED, type ManagedArguments } from './managed-parameters';
import { planWithoutSource } from './awaited-source';
import { findSource } from './source';
import { findTarget, foresee, notToBeCreated, planPermissions, planWholeFile, type Target } from './whole-file';

export const managed = defineState({
  name: 'file.managed',
  summary: 'Keeps a file at the given contents, owner and mode.',
  parameters: managedParameters,
  refuses: REFUSED_BY_MANAGED,
  async plan(args, context) {
    const hasContent = givesContent(args);
    if (!args.template || candidatesOf(args).length === 0) for (const key of args.others.keys()) context.passOver(key);
    const target = await findTarget(args, context);
    if (!target) return notToBeCreated(args.name);
    const plan =
      target.present && !(hasContent && args.replace)
        ? planPermissions(target, target.present, args.name)
        : await planContent(target, args, context);
    return args.attrs === undefined ? plan : withAttributes(plan, target.path, args.attrs, context);
  },
});

async function planContent(target: Target, args: ManagedArguments, context: PlanContext): Promise<Plan> {
  const { saltenv } = context;
  const { name, source_hash, source_hash_name, skip_verify, verify_ssl } = args;
  const options = { saltenv, name, source_hash, source_hash_name, skip_verify, verify_ssl };
  const candidates = candidatesOf(args);
  const source = await findSource(candidates, options, context);
  if (!source && candidates.length > 0) {
    const { missing, prediction } = foresee(target, target.present ? null : 'New file', args);
    return planWithoutSource(candidates, saltenv, prediction, missing);
  }

  const sourced = args.mode === 'keep' ? { ...target, wanted: { ...target.wanted, mode: source?.mode } } : target;
  const release = (): void => {
    if (!args.keep_source) source?.discard?.();
  };
  return planWholeFile(sourced, await contentOf(args, source, context), args, context, { release });
}
