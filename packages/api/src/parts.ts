import type { ApiSettings } from '@brine/config';
import type { Logger } from '@brine/core';
import type { HttpBindings } from '@hono/node-server';
import type { Context, Hono } from 'hono';
import type { Doorkeeper } from './auth/doorkeeper';
import type { Tokens } from './auth/tokens';
import type { Master } from './master';

export interface ApiParts {
  readonly settings: ApiSettings;
  readonly master: Master;
  readonly tokens: Tokens;
  readonly doorkeeper: Doorkeeper;
  readonly consoleFolder: string;
  readonly log: Logger;
}

export type App = Hono<{ Bindings: HttpBindings }>;

/** One request, and the means to answer it. */
export type Exchange = Context<{ Bindings: HttpBindings }, string>;
