import { BrineError } from './errors';

/** What becomes of a stopped job's commands: SIGKILL, SIGTERM first, or nothing, since they may be upgrading the host. */
export type Treatment = 'kill' | 'terminate' | 'leave';

/** The reason with which a job's signal is aborted, when it says more than that the job must stop. */
export class StopRequest extends BrineError {
  constructor(
    message: string,
    readonly treatment: Treatment,
  ) {
    super(message);
  }
}
