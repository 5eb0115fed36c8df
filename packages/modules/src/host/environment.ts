import type { HostContext } from '@brine/functions';

/** The minion's environment variables, as this job has left them. */
export function environmentOf({ jobVariables }: HostContext): Record<string, string> {
  const variables = new Map([...Object.entries(process.env), ...(jobVariables ?? [])]);
  return Object.fromEntries([...variables].filter((entry): entry is [string, string] => entry[1] !== undefined));
}
