import { Fleet } from './fleet';
import { LinkProxy } from './link-proxy';
import type { Finished } from './programs';

const MINION = 'far';

/** A master, and a minion behind a proxy that counts their round trips. */
export class DistantFleet {
  private constructor(
    private readonly fleet: Fleet,
    readonly link: LinkProxy,
  ) {}

  static async during<T>(use: (distant: DistantFleet) => Promise<T>): Promise<T> {
    // A pulse would be counted.
    const fleet = await Fleet.create({ master: { heartbeat_interval: 3600 } });
    const link = await LinkProxy.open(() => fleet.returnPort);
    try {
      await fleet.startMaster();
      await fleet.startMinions({ [MINION]: { master_port: link.port, enable_fqdns_grains: false } });
      return await use(new DistantFleet(fleet, link));
    } finally {
      await fleet.remove();
      link.close();
    }
  }

  /** Writes an SLS of `size` plain files, as many templates, and a `file.recurse` of as many more. No two are alike. */
  writeTree(size: number): { states: number; apply: () => Promise<Finished> } {
    const name = `tree${size}`;
    for (let number = 0; number < size; number++) {
      for (const kind of ['plain', 'template', 'folder']) {
        this.fleet.write({ [`salt/${name}/${kind}/${number}`]: `${name} ${kind} ${number} {{ grains.id }}\n` });
      }
    }
    const copy = this.fleet.path('copies', name);
    this.fleet.write({
      [`salt/${name}/init.sls`]: `{% for number in range(${size}) %}
${copy}/plain{{ number }}:
  file.managed: [source: 'salt://${name}/plain/{{ number }}', makedirs: True]
${copy}/template{{ number }}:
  file.managed: [source: 'salt://${name}/template/{{ number }}', template: jinja]
{% endfor %}
${copy}/folder:
  file.recurse: [source: 'salt://${name}/folder']
`,
    });
    return { states: 2 * size + 1, apply: () => this.fleet.salt('--out=json', MINION, 'state.apply', name) };
  }

  async roundTripsOf(run: () => Promise<Finished>): Promise<number> {
    const before = this.link.roundTrips;
    const { code, stdout, stderr } = await run();
    if (code !== 0) throw new Error(`the run failed:\n${stdout.slice(0, 1500)}${stderr}`);
    return this.link.roundTrips - before;
  }
}
