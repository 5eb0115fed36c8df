/** Over HTTP a user's name alone is often a token. Over SSH it is only `git`. */
const CREDENTIALS = /(?<=https?:\/\/)[^\s/]+@|(?<=:\/\/)[^\s/@:]*:[^\s/]*@/gi;

/** Text in which no address shows its password. */
export function maskPasswords(text: string): string {
  if (!text.includes('://')) return text;
  // A slash or space in a password that was not escaped spoils the address, and must not get the password shown.
  const isSpoilt = /^\w+:\/\/[^/@:]*:/.test(text) && !URL.canParse(text);
  return text.replace(isSpoilt ? /(?<=^\w+:\/\/).*@/s : CREDENTIALS, '<redacted>@');
}
