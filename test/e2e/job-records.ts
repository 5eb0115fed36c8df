import * as z from 'zod/mini';
import type { Fleet } from '../support/fleet';
import type { Finished } from '../support/programs';
import { waitFor } from '../support/wait';

const jobSchema = z.looseObject({ Outcomes: z.record(z.string(), z.string()) });

export function jidIn({ stdout, stderr }: Finished): string {
  const jid = /\d{20}/.exec(stdout + stderr)?.[0];
  if (jid === undefined) throw new Error(`no jid in:\n${stdout}${stderr}`);
  return jid;
}

/** What `jobs.list_job` gives, once the minion's part has that outcome. */
export function jobOnce(fleet: Fleet, jid: string, minion: string, outcome: string): Promise<unknown> {
  return waitFor(`${minion} to be ${outcome}`, async () => {
    const job = jobSchema.parse(await fleet.json('salt-run', 'jobs.list_job', jid));
    return job.Outcomes[minion] === outcome && job;
  });
}
