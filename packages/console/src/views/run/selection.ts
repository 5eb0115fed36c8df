import type { RefObject } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { RunState } from '../../answers';

export interface Selection {
  readonly states: readonly RunState[];
  readonly selected: number;
  readonly onSelect: (index: number) => void;
}

/** Makes a scrolling box one stop for Tab, within which the arrow keys, Home and End go through the states of `order`. */
export function useListBox(order: readonly number[], { selected, onSelect }: Selection) {
  const ref: RefObject<HTMLDivElement | null> = useRef(null);
  useLayoutEffect(() => {
    ref.current?.querySelector('[aria-selected=true]')?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  }, [selected, order.join()]);

  function onKeyDown(event: KeyboardEvent): void {
    const at = order.indexOf(selected);
    const moves: Record<string, number> = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: order.length - 1 };
    const to = moves[event.key];
    if (to === undefined || event.altKey) return;
    event.preventDefault();
    const next = order[Math.max(to, 0)];
    if (next !== undefined) onSelect(next);
  }

  const active = order.includes(selected) ? `state-${selected}` : undefined;
  return { ref, onKeyDown, role: 'listbox', tabIndex: 0, 'aria-activedescendant': active } as const;
}

export function optionOf(index: number, { selected, onSelect }: Selection) {
  return {
    id: `state-${index}`,
    role: 'option',
    'aria-selected': index === selected,
    onClick: () => onSelect(index),
  } as const;
}
