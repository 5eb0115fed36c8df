import type { Call } from './calls';
import { BrineError } from './errors';
import { encode } from './values/codec';
import type { Value } from './values/value';

const MIB = 2 ** 20;
const MAX_RECORD_BYTES = 256 * MIB;
/** About what a remembered call costs beside its data. */
const BYTES_A_CALL = 512;

export type Replay = (call: Call, make: () => Promise<Value>) => Promise<Value>;

/** The host calls of one compile. A later attempt gets the answers that an earlier one got, so no call is made twice. */
export class CallRecord {
  readonly #answers = new Map<string, Promise<Value>[]>();
  #bytes = 0;

  /** Gives one attempt its view of the record. `make` is used only for a call that no earlier attempt has made. */
  replay(): Replay {
    const timesAsked = new Map<string, number>();
    return async (call, make) => {
      const key = encode(call).toString('latin1');
      const answers = this.#answers.get(key) ?? [];
      const index = timesAsked.get(key) ?? 0;
      const answer = (answers[index] ??= this.#record(key, make));
      this.#answers.set(key, answers);
      timesAsked.set(key, index + 1);
      return answer;
    };
  }

  #record(key: string, make: () => Promise<Value>): Promise<Value> {
    if (this.#bytes > MAX_RECORD_BYTES) {
      throw new BrineError(`the host calls of this compile and their answers are over ${MAX_RECORD_BYTES / MIB} MB`);
    }
    this.#bytes += BYTES_A_CALL + key.length;
    return make().then((answer) => {
      this.#bytes += encode(answer).length;
      return answer;
    });
  }
}
