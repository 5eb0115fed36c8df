import type { ComponentChildren } from 'preact';
import type { ApiFault } from '../api';
import type { Asked } from '../asking';
import { sentence } from '../words';

export function Empty({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <h2>{title}</h2>
      {children && <p>{children}</p>}
    </div>
  );
}

export function Loading() {
  return (
    <div class="loading" role="status">
      Loading…
    </div>
  );
}

export function Fault({ fault, children }: { fault: ApiFault | undefined; children?: ComponentChildren }) {
  if (!fault) return null;
  return (
    <div class="notice bad" role="alert">
      <p>
        {fault.status === 403 && <strong>Not permitted: </strong>}
        {fault.status === 403 ? `${fault.message}.` : sentence(fault.message)}
      </p>
      {children}
    </div>
  );
}

/** An answer, or what stands in for it. After a fault the last answer stays, and is marked as old. */
export function Loaded<T>({ asked, children }: { asked: Asked<T>; children: (answer: T) => ComponentChildren }) {
  const { answer, fault, isStale, askAgain } = asked;
  return (
    <>
      <Fault fault={fault}>
        {fault?.isPassing ? (
          <span>{answer !== undefined && 'What is shown may be out of date. '}Trying again…</span>
        ) : (
          <button onClick={askAgain}>Try again</button>
        )}
      </Fault>
      {answer === undefined ? (
        !fault && <Loading />
      ) : (
        <div class="answer" aria-busy={isStale}>
          {children(answer)}
        </div>
      )}
    </>
  );
}
