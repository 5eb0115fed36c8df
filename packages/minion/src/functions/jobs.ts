import { dict, type Dict } from '@brine/core';
import { required, text } from '@brine/functions';
import { defineMinionFunction, defineMinionQuery, type MinionContext } from '../context';

const parameters = { jid: required(text, "The job's id.") };

function otherJobs({ toolbox, job }: MinionContext): Dict[] {
  return toolbox.runningJobs.list().filter((other) => other.get('jid') !== job.jid);
}

function stopFunction(name: string, treatment: 'kill' | 'terminate', signals: string) {
  return defineMinionFunction({
    name: `saltutil.${name}`,
    summary: `Stops a job, and sends its commands and their children ${signals}. A state run keeps the results that it has.`,
    parameters,
    run({ jid }, { toolbox }) {
      const pid = toolbox.runningJobs.stop(jid, treatment);
      return pid === undefined ? '' : `The job ${jid}, at pid ${pid}, was told to stop`;
    },
  });
}

export const jobFunctions = [
  defineMinionQuery({
    name: 'saltutil.running',
    summary: 'The other jobs that are running on this host, in the daemon or in a salt-call.',
    parameters: {},
    run: (_, context) => otherJobs(context),
  }),
  defineMinionQuery({
    name: 'saltutil.find_job',
    summary: 'Describes a job that is running on this host, or gives an empty mapping.',
    parameters,
    run: ({ jid }, context) => otherJobs(context).find((other) => other.get('jid') === jid) ?? dict(),
  }),
  stopFunction('kill_job', 'kill', 'SIGKILL'),
  stopFunction('term_job', 'terminate', 'SIGTERM, and SIGKILL after 10 seconds'),
];
