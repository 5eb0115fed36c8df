import { dict, isDict, mergeInto, str, type Call, type Dict, type Ending, type Value } from '@brine/core';
import { connectToMaster, fromOperator, hear, routes, toOperator } from '@brine/transport';
import type { Channel, Publication } from '@brine/transport';
import type { Fleet } from './fleet';

export interface Order extends Partial<Pick<Publication, 'user' | 'timeoutSeconds' | 'whenOnlineSeconds' | 'batch'>> {
  /** A glob. */
  readonly target: string;
  readonly call: Call;
}

/** What the master has told of one job. */
export interface Heard {
  jid?: string;
  readonly endings: [minion: string, ending: Ending][];
}

export function callOf(fun: string, args: Value[] = [], kwargs: Record<string, Value> = {}): Call {
  return { fun, args, kwargs: new Map(Object.entries(kwargs)) };
}

/** Does what `salt` and `salt-run` do, one thing at a time, without the cost of a process for each. */
export class Operator {
  private constructor(private readonly channel: Channel) {}

  static async connect(fleet: Fleet, master = 'master'): Promise<Operator> {
    return new Operator(await connectToMaster(fleet.path(master, 'var/run/salt/master')));
  }

  /** Resolves when every minion has an outcome. `heard` fills as the job goes, and so outlasts a master that is lost. */
  async publish({ target, call, ...options }: Order, heard: Heard = { endings: [] }): Promise<Heard> {
    const started = hear(toOperator.started, (jid) => (heard.jid = jid));
    const ended = hear(toOperator.ended, ({ minion, ending }) => heard.endings.push([minion, ending]));
    this.channel.serve(routes(started, ended), null);
    await this.channel.request(fromOperator.publish, {
      target: { expression: target, type: 'glob' },
      calls: [call],
      follow: 'endings',
      user: 'ops',
      timeoutSeconds: 40,
      ...options,
    });
    return heard;
  }

  /** For the runners that answer with a mapping. */
  async run(fun: string, ...args: Value[]): Promise<Dict> {
    const pieces = dict();
    const started = hear(toOperator.started, () => undefined);
    this.channel.serve(
      routes(
        started,
        hear(toOperator.piece, (piece) => mergeInto(pieces, piece)),
      ),
      null,
    );
    const { value } = await this.channel.request(fromOperator.runner, { call: callOf(fun, args), user: 'ops' });
    if (!isDict(value)) throw new Error(`${fun} answered: ${str(value)}`);
    return mergeInto(pieces, value);
  }

  close(): void {
    this.channel.lose('the operator has left');
  }
}
