/** The build fixes this, so no environment can change it. The packages' edition lives beside Salt, under its own names. */
export const IS_PACKAGED = process.env.BRINE_EDITION === 'packaged';

/** What the packages call one of the commands. `brine` alone is taken, so `salt` is `brine-salt`. */
export function packagedName(command: string): string {
  return command === 'salt' ? 'brine-salt' : command.replace(/^salt-/, 'brine-');
}

/** For a message that says what to type. On a host that has both, Salt's name would act on Salt. */
export function commandName(command: string): string {
  return IS_PACKAGED ? packagedName(command) : command;
}
