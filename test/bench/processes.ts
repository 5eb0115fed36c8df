import { APT_PROGRAMS } from '../system/packages';
import { countProcesses, SETTLED_STATES, settledHost } from '../system/process-count';
import { reasonAgainstScratchRoot } from '../support/scratch-root';
import type { Row } from './measure';

const [FEW, MANY] = [10, 1000];

export async function processes(): Promise<Row[] | string> {
  const reason = reasonAgainstScratchRoot(...APT_PROGRAMS);
  if (reason) return `it ${reason}`;
  const root = await settledHost(MANY);
  try {
    const rows: Row[] = [];
    for (const [module, states] of Object.entries(SETTLED_STATES)) {
      // The first run fills the caches.
      await countProcesses(root, states, 1);
      const [many, few] = [await countProcesses(root, states, MANY), await countProcesses(root, states, FEW)];
      const work = `processes and threads, ${MANY * states.length} / ${FEW * states.length} unchanged ${module} states`;
      rows.push({ work, figures: `${many} / ${few}`, value: many / few, unit: '×', bound: { atMost: 1 } });
    }
    return rows;
  } finally {
    await root.remove();
  }
}
