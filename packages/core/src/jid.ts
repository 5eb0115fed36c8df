const MONTHS = ['Jan', 'Feb', 'Mar', 'Apr', 'May', 'Jun', 'Jul', 'Aug', 'Sep', 'Oct', 'Nov', 'Dec'];

/** The job id of a moment: its time in UTC as 20 digits, `YYYYMMDDhhmmss` and microseconds. */
export function jidAt(epochMilliseconds: number): string {
  return `${new Date(epochMilliseconds).toISOString().replace(/\D/g, '')}000`;
}

/** A job id for now that is later than `latest`, even if the clock has stood still or gone back. */
export function nextJid(latest = '0', epochMilliseconds = Date.now()): string {
  const [now, successor] = [BigInt(jidAt(epochMilliseconds)), BigInt(latest) + 1n];
  return String(now > successor ? now : successor);
}

/** The time in a job id as Salt prints it: `2026, Dec 25 17:16:55.307184`. */
export function describeJidTime(jid: string): string {
  const month = MONTHS[Number(jid.slice(4, 6)) - 1] ?? '';
  return jid.replace(/^(\d{4})\d\d(\d\d)(\d\d)(\d\d)(\d\d)(\d{6})$/, `$1, ${month} $2 $3:$4:$5.$6`);
}
