import * as z from 'zod/mini';
import { struct } from './values/schemas';

/** Where a site keeps its own modules in the file roots. `_utils` is for what they import. */
export const SITE_FOLDERS = ['_grains', '_modules', '_states', '_utils'] as const;

export const siteDigestSchema = z.optional(z.string().check(z.length(64)));

const environmentSchema = struct({
  saltenv: z.string(),
  files: z.array(
    struct({ path: z.string(), hash: z.string().check(z.regex(/^[0-9a-f]{64}$/)), size: z.int(), mode: z.int() }),
  ),
  /** The files and folders that could not be read. */
  unreadable: z.array(struct({ path: z.string(), reason: z.string() })),
});

export const siteListingSchema = struct({
  /** Changes with any of the files. A site without any has none. */
  digest: siteDigestSchema,
  environments: z.array(environmentSchema),
  /** Set by a master that holds each job to its git commits, and so wants to be told which job asks. */
  pinsJobs: z.optional(z.boolean()),
});

/** The files of a site's own modules, in each environment that has some. */
export type SiteListing = z.output<typeof siteListingSchema>;
export type SiteEnvironment = z.output<typeof environmentSchema>;

/** A function of this name answers for all of its module that nothing else does, such as those of a broken file. */
export function wildcardOf(fun: string): string {
  return `${fun.slice(0, fun.indexOf('.') + 1)}*`;
}

/** A minion lists this beside a pure function that its site overrides, which is then a host call like any other. */
export function overrideOf(fun: string): string {
  return `site:${fun}`;
}
