/** What follows a dry run that can be applied. It goes to standard error, so the output stays as Salt's. */
export function describePlan(jid = ''): string {
  return `To apply this dry run and nothing else: state.apply plan=${jid}`;
}
