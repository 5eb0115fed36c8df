import pino from 'pino';
import { BrineError, describeError } from './errors';
import { LOG_LEVELS, type Logger, type LogLevel } from './logging';
import { maskPasswords } from './passwords';

export interface LogOutputs {
  /** For people: gets each message at `level` or above. */
  readonly console: { readonly level: LogLevel; write(level: string, message: string): void };
  /** For programs: pino's JSON, one record a line. */
  readonly file?: { readonly level: LogLevel; readonly path: string } | undefined;
}

export function createLogger({ console, file }: LogOutputs): Logger {
  const toConsole = {
    [pino.symbols.needsMetadataGsym]: true,
    lastLevel: 0,
    lastMsg: '',
    write() {
      console.write(pino.levels.labels[this.lastLevel] ?? '', this.lastMsg);
    },
  };
  const streams: pino.StreamEntry<LogLevel>[] = [];
  if (console.level !== 'silent') streams.push({ level: console.level, stream: toConsole });
  if (file && file.level !== 'silent') streams.push({ level: file.level, stream: openLogFile(file.path) });
  const level = LOG_LEVELS.find((each) => streams.some((stream) => stream.level === each)) ?? 'silent';
  return pino(
    { level, timestamp: pino.stdTimeFunctions.isoTime, hooks: { logMethod, streamWrite } },
    pino.multistream(streams),
  );
}

/** No message shows the password in an address. */
function logMethod(this: pino.Logger, args: Parameters<pino.LogFn>, write: pino.LogFn): void {
  for (const [index, arg] of args.entries()) if (typeof arg === 'string') args[index] = maskPasswords(arg);
  write.apply(this, args);
}

/** JSON leaves some control characters as they are, and the marks that reorder text. Both act on a terminal. */
function streamWrite(record: string): string {
  const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return record.replace(/[\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g, escaped);
}

function openLogFile(path: string): pino.DestinationStream {
  try {
    // A full disk must not take the daemon with it: the console still has every message.
    return pino
      .destination({ dest: path, sync: true, mkdir: true, mode: 0o600, maxLength: 1 << 20 })
      .on('error', () => undefined);
  } catch (error) {
    throw new BrineError(`cannot open the log file ${path}: ${describeError(error)}`);
  }
}
