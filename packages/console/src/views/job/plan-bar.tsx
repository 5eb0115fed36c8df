import { useLocation } from 'preact-iso/router';
import { addressOf } from '../../addresses';
import type { JobAnswer, Outcome } from '../../answers';
import { useApi } from '../../api';
import { useAction } from '../../asking';
import { Fault } from '../../parts/notices';
import { totalOf } from '../../parts/outcomes';
import { counted } from '../../words';

/** The end of a dry run's review. It names its minions, so none that the target has since come to match is asked. */
export function PlanBar({ job, isFiltered }: { job: JobAnswer; isFiltered: boolean }) {
  const api = useApi();
  const { route } = useLocation();
  const { isBusy, fault, perform } = useAction();
  const { jid, applicable, appliedBy, isUnderWay } = job;
  // The setting `test` makes a dry run of a job that does not ask for one.
  if (job.plan !== undefined || (!job.isDryRun && applicable.length + appliedBy.length === 0)) return null;

  async function apply(): Promise<void> {
    const started = await api.start({ tgt: applicable, tgt_type: 'list', fun: 'state.apply', kwarg: { plan: jid } });
    route(addressOf(['jobs', started]));
  }

  const [title, remark] = wordsFor(job, isFiltered || isAbridged(job));
  const latest = appliedBy.at(-1);
  return (
    <section class="card plan" aria-label="Plan">
      <Fault fault={fault} />
      <p role="status">
        <strong>{title}</strong> <span class="quiet">{remark}</span>
      </p>
      {latest && (
        <a class="button" href={addressOf(['jobs', latest])}>
          See how it went
        </a>
      )}
      {applicable.length > 0 && !isUnderWay && (
        <button class="primary" aria-busy={isBusy} onClick={() => perform(apply)}>
          Apply to {counted(applicable.length, 'minion')}
        </button>
      )}
    </section>
  );
}

function isAbridged({ groups, groupCount }: JobAnswer): boolean {
  const states = groups.flatMap((group) => group.states);
  return groups.length < groupCount || states.some(({ forms, formCount }) => forms.length < formCount);
}

function wordsFor({ tally, applicable, appliedBy, isUnderWay }: JobAnswer, isPartlyShown: boolean): [string, string] {
  const having = (wanted: Outcome): number => tally.find(({ outcome }) => outcome === wanted)?.count ?? 0;
  const troubled = totalOf(tally) - having('would change') - having('unchanged');
  const leftOut =
    troubled > 0 ? ` It leaves out ${counted(troubled, 'minion')} that would fail or gave no result.` : '';
  if (isUnderWay) return ['The dry run is under way.', 'Its plan can be applied when every minion has answered.'];
  if (applicable.length > 0) {
    const title = appliedBy.length > 0 ? 'Some minions have not applied this plan.' : 'The plan is ready.';
    const hidden = isPartlyShown ? ' Not all of the plan is shown above.' : '';
    return [title, `A minion changes nothing if its part no longer holds.${leftOut}${hidden}`];
  }
  if (appliedBy.length > 0) return ['This plan has been used.', 'To change more, start another dry run.'];
  if (having('would change') > 0) return ['This dry run left no plan.', 'Its minions may be from before plans.'];
  return [
    'Nothing to apply.',
    troubled > 0 ? 'A minion that would fail, or gave no result, is left out.' : 'Every minion is as it should be.',
  ];
}
