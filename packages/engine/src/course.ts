import type { Catalog } from '@brine/core';
import { Observations } from '@brine/functions';
import type { Mode } from './attempt';
import { Forecast } from './forecast';
import { Journal } from './journal';
import { dryRun, realRun } from './modes';
import type { RunOptions } from './options';
import { Pacer } from './pacer';

/** What a run shares with the delayed runs inside it: one return, and one view of the host. */
export class Course {
  readonly journal: Journal;
  readonly mode: Mode;
  readonly pacer = new Pacer();
  readonly observations = new Observations();
  readonly forecast: Forecast;

  constructor(catalog: Catalog, options: RunOptions) {
    this.journal = new Journal(options, catalog);
    this.forecast = new Forecast(options.onAlteration);
    this.mode = options.dryRun
      ? dryRun(this.forecast)
      : realRun(() => this.journal.flush(), this.observations, options.context.signal);
  }
}
