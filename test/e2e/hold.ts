import fs from 'node:fs';
import type { Fleet } from '../support/fleet';
import { waitFor } from '../support/wait';

/** A shell command that runs until the test lets it go, or until the fleet's folder is removed. */
export class Hold {
  readonly command: string;
  readonly #fleet: Fleet;
  readonly #name: string;

  constructor(fleet: Fleet, name: string) {
    this.#fleet = fleet;
    this.#name = name;
    fleet.write({ [name]: '' });
    const file = fleet.path(name);
    this.command = `echo >> ${file}.runs; while test -e ${file}; do sleep 0.05; done; echo released`;
  }

  get runs(): number {
    return this.#fleet.read(`${this.#name}.runs`)?.length ?? 0;
  }

  async reached(): Promise<void> {
    await waitFor(`${this.#name} to be reached`, () => this.runs > 0);
  }

  release(): void {
    fs.rmSync(this.#fleet.path(this.#name));
  }
}
