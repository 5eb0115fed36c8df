import fs from 'node:fs';
import path from 'node:path';
import { describeError, errorCode, type Logger } from '@brine/core';

/** Writes this process's id for the operator's tools, and gives the function that removes it. Brine never reads it. */
export function writePidfile(file: string, log: Logger): () => void {
  try {
    // Salt has the same default, and may be running beside Brine.
    if (namesLiveProcess(file)) throw new Error('it names another process that is running');
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, `${process.pid}\n`);
  } catch (error) {
    log.warn(`did not write the pidfile ${file}: ${describeError(error)}`);
    return () => undefined;
  }
  return () => {
    try {
      fs.rmSync(file, { force: true });
    } catch (error) {
      log.info(`did not remove the pidfile ${file}: ${describeError(error)}`);
    }
  };
}

function namesLiveProcess(file: string): boolean {
  try {
    const pid = Number(fs.readFileSync(file, 'latin1'));
    return pid > 0 && pid !== process.pid && process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === 'EPERM';
  }
}
