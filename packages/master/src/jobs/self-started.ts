import { describeStarter, dict, type SelfStarted } from '@brine/core';
import type { Job } from '@brine/store';
import { answer, fromMinion, type Route } from '@brine/transport';
import type { Session } from '../fleet/session';
import type { JobBoard } from './job-board';
import type { JobSecrets } from './job-secrets';

export type SelfStartedFields = Pick<Job, 'origin' | 'startedBy' | 'notes'>;

/** The jobs that daemons start by themselves. The master gives each its id and its target, and words its cause. */
export function selfStartedRoutes(jobs: JobBoard, secrets: JobSecrets): Route<Session>[] {
  return [
    answer(fromMinion.startOwn, (started, session) =>
      jobs.register(session, secrets.ofRegistered([started.call], session), started.user, fieldsOf(started)),
    ),
    answer(fromMinion.endOwn, async ({ name: ownJid, started, ending }, session) => {
      const calls = secrets.ofRegistered([started.call], session);
      const job = { calls, user: started.user, target: session.id, targetType: 'glob', ownJid, ...fieldsOf(started) };
      await jobs.takeEnded(session.id, job, ending);
      return null;
    }),
  ];
}

function fieldsOf({ schedule, metadata }: SelfStarted): SelfStartedFields {
  return { origin: 'daemon', startedBy: describeStarter({ schedule }), notes: dict({ schedule, metadata }) };
}
