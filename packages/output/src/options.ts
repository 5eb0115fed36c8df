/** Which states get a whole block, and which one line. The `_id` forms show a state's ID in place of its name. */
export const STATE_OUTPUTS = [
  'full',
  'terse',
  'mixed',
  'changes',
  'full_id',
  'terse_id',
  'mixed_id',
  'changes_id',
] as const;

export type StateOutput = (typeof STATE_OUTPUTS)[number];

export interface OutputOptions {
  /** Spaces for each level of JSON or YAML. Negative asks for the compact form. */
  readonly indent?: number | undefined;
  readonly color: boolean;
  readonly stateOutput: StateOutput;
  /** Whether to show the states that had nothing to do. */
  readonly stateVerbose: boolean;
}
