import type { Dict, FileSource, FunctionCaller, LocalFileSource, Logger, SentEvent } from '@brine/core';
import type { Templates } from '@brine/render';
import type { MineReader } from '@brine/target';

/** All that a pure function is handed. There is no host in it, so the master can answer for a minion. */
export interface PureContext {
  readonly id: string;
  readonly grains: Dict;
  readonly pillar: Dict;
  readonly opts: Dict;
  /** The environment of a `salt://` address that names none. */
  readonly saltenv: string;
  readonly files: FileSource;
  readonly functions: FunctionCaller;
  /** Renders with this context's grains, pillar, files and functions. */
  readonly templates: Templates;
  readonly log: Logger;
  /** It is absent where there is no minion to ask as. */
  readonly mine?: MineReader | undefined;
}

/** A state's `runas` and `umask`. They travel with its calls, since the process's own are shared with other jobs. */
export interface Manner {
  /** The user for commands that name none. */
  readonly runas?: string | undefined;
  /** The umask for commands that name none, and for new files and folders. */
  readonly umask?: number | undefined;
}

/** All that a function running on its own host is handed. */
export interface HostContext extends PureContext, Manner {
  readonly files: LocalFileSource;
  /** The minion's `cachedir`. Brine keeps its files there under names that begin with `brine`. */
  readonly cacheDir: string;
  /** Aborted when the job is to stop. */
  readonly signal: AbortSignal;
  /** Who asked for the call. A command from a template gets no shell unless it asks for one. */
  readonly origin: 'operator' | 'template' | 'state';
  /** Resolves when the master has fired the event. It is absent where there is no master. */
  readonly sendEvent?: ((event: SentEvent) => Promise<void>) | undefined;
  /** What the job has changed in its environment, since the process's own is shared. Undefined unsets a variable. */
  readonly jobVariables?: Map<string, string | undefined> | undefined;
}
