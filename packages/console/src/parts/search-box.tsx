import { useEffect, useRef, useState } from 'preact/hooks';
import { useQuery } from '../addresses';

const TYPING_PAUSE_MS = 120;

interface SearchBoxProps {
  /** The parameter of the address that it sets. */
  readonly name: string;
  readonly label: string;
  readonly placeholder?: string;
  readonly isCode?: boolean;
  readonly isInvalid?: boolean;
}

/** What is typed reaches the address at each pause, and takes the view back to its first page. */
export function SearchBox({ name, label, placeholder = label, isCode, isInvalid }: SearchBoxProps) {
  const { query, amend } = useQuery();
  const settled = query[name] ?? '';
  const [typed, setTyped] = useState<string>();
  const settle = useRef(amend);
  settle.current = amend;
  useEffect(() => {
    if (typed === undefined) return undefined;
    const timer = setTimeout(() => {
      settle.current({ [name]: typed, page: undefined, before: undefined });
      setTyped((latest) => (latest === typed ? undefined : latest));
    }, TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  return (
    <span class="search">
      <svg viewBox="0 0 16 16" width={16} height={16} aria-hidden="true">
        <path d="M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM10.5 10.5l3 3" />
      </svg>
      <input
        type="search"
        name={name}
        class={isCode ? 'code' : undefined}
        aria-label={label}
        aria-invalid={isInvalid}
        aria-keyshortcuts="/"
        placeholder={placeholder}
        autocomplete="off"
        autocapitalize="off"
        spellcheck={false}
        value={typed ?? settled}
        onInput={({ currentTarget }) => setTyped(currentTarget.value)}
      />
      <kbd aria-hidden="true">/</kbd>
    </span>
  );
}
