import { BrineError, maskPasswords, Secrets, type Place } from '@brine/core';
import { TemplateSyntaxError } from '@brine/render';
import { detailOf, type Finding } from '../findings';
import { Unanswered } from './absent-host';

/** What is found out about one minion in one tree. */
export class Notebook {
  readonly findings: Finding[] = [];
  /** Once set, this is why a fault may not be the tree's, and faults count only as not checked. */
  doubt: string | undefined;

  /** How many times something has been left out. */
  get gaps(): number {
    return this.findings.filter(({ leavesGap }) => leavesGap).length;
  }

  add(finding: Finding): void {
    this.findings.push(finding);
  }

  /** For a fault that other grains, pillar or states could have avoided. */
  addDoubtfully(finding: Finding): void {
    const { doubt } = this;
    this.add(
      doubt === undefined ? finding : { ...finding, level: 'unchecked', detail: [...(finding.detail ?? []), doubt] },
    );
  }

  /** Notes an error for which `what` was left out. Anything but a `BrineError` is a bug, and is thrown on. */
  addGap(error: unknown, place: Place | undefined, what: string, unread?: readonly string[]): void {
    if (!(error instanceof BrineError)) throw error;
    const unanswered = Unanswered.behind(error);
    const gap = { place, leavesGap: true, unread };
    const fault: Finding = { ...gap, level: 'fault', message: error.message, detail: detailOf(error) };
    if (unanswered) {
      const message = `${what} depends on a host call, and ${unanswered.message}`;
      this.add({ ...gap, level: 'unchecked', message, detail: [...error.trail, unanswered.entry] });
    } else if (error instanceof TemplateSyntaxError) this.add(fault);
    else this.addDoubtfully(fault);
  }
}

/** Text as it may be printed. */
export function hidden(text: string, secrets: Secrets): string {
  return maskPasswords(secrets.hide(text));
}

export function withoutSecrets(finding: Finding, secrets: Secrets): Finding {
  const { message, detail } = finding;
  const lines = detail?.length ? hidden(detail.join('\n'), secrets).split('\n') : undefined;
  return { ...finding, message: hidden(message, secrets), detail: lines };
}
