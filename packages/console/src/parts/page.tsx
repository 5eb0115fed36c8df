import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { useQuery } from '../addresses';
import { ago, figure, moment } from '../words';

interface PageProps {
  readonly title: string;
  /** The views above this one, each as a label and an address. */
  readonly trail?: readonly (readonly [string, string])[];
  readonly beside?: ComponentChildren;
  readonly actions?: ComponentChildren;
  readonly children: ComponentChildren;
}

/** A new view starts at its heading, for the keyboard and a screen reader too. */
export function Page({ title, trail, beside, actions, children }: PageProps) {
  const heading = useRef<HTMLHeadingElement>(null);
  useLayoutEffect(() => {
    scrollTo(0, 0);
    heading.current?.focus({ preventScroll: true });
  }, []);
  useLayoutEffect(() => void (document.title = `${title} · Brine`), [title]);
  return (
    <>
      {trail && (
        <nav class="trail" aria-label="Trail">
          {trail.map(([label, address]) => (
            <a key={address} href={address}>
              {label}
            </a>
          ))}
        </nav>
      )}
      <div class="heading">
        <h1 ref={heading} tabIndex={-1} title={title}>
          {title}
        </h1>
        {beside}
        <span class="actions">{actions}</span>
      </div>
      {children}
    </>
  );
}

/** Labelled values. Those that are absent are left out. */
export function Facts({ facts }: { facts: Readonly<Record<string, ComponentChildren>> }) {
  const given = Object.entries(facts).filter(([, value]) => Boolean(value));
  return (
    <dl class="facts">
      {given.map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

export function Ago({ time }: { time: number }) {
  return (
    <time dateTime={new Date(time).toISOString()} title={moment(time)}>
      {ago(time, Date.now())}
    </time>
  );
}

interface Choice {
  /** Absent from the one that holds by default. */
  readonly value?: string;
  readonly label: ComponentChildren;
  readonly count?: number | undefined;
}

/** Links that set one parameter of the address. */
export function Choices({ name, label, choices }: { name: string; label: string; choices: readonly Choice[] }) {
  const { query, amended } = useQuery();
  return (
    <nav class="choices" aria-label={label}>
      {choices.map(({ value, label, count }) => (
        <a key={value ?? ''} href={amended({ [name]: value, page: undefined })} aria-current={value === query[name]}>
          {label} {count !== undefined && <span class="count">{figure(count)}</span>}
        </a>
      ))}
    </nav>
  );
}
