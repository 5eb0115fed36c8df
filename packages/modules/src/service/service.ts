import type { HostContext } from '@brine/functions';
import type { Answers } from '../host/answers';

/** One that is `changing` is on its way up or down, perhaps in a loop of restarts. */
export type Activity = 'running' | 'changing' | 'stopped';

/** It is `fixed` when there is nothing to switch, as with a unit that has no [Install] section. */
export type Boot = 'enabled' | 'disabled' | 'fixed';

export type Verb = 'start' | 'stop' | 'restart' | 'reload' | 'force-reload';

/** What starts and stops a service. */
export interface Runner {
  activity(answers: Answers): Promise<Activity>;
  /** Gives false if it has only queued the work, as `noBlock` allows. */
  control(verb: Verb, noBlock: boolean, context: HostContext): Promise<boolean>;
}

/** What decides whether a service starts at boot. */
export interface BootSwitch {
  position(answers: Answers): Promise<Boot>;
  set(position: 'enabled' | 'disabled', context: HostContext): Promise<void>;
}

export interface Service {
  readonly name: string;
  /** Undefined for a unit while systemd is not running, as in an image that is being built. */
  readonly runner: Runner | undefined;
  readonly boot: BootSwitch;
  readonly isMasked: boolean;
}
