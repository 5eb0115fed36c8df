import { BrineError } from '@brine/core';

/** The largest state file, pillar file or template. */
export const MAX_TEMPLATE_BYTES = 16_000_000;

export function checkTemplateSize(file: string, bytes: number): void {
  if (bytes > MAX_TEMPLATE_BYTES) {
    throw new BrineError(
      `${file} is too large to render: it has ${bytes} bytes, and the limit is ${MAX_TEMPLATE_BYTES}`,
    );
  }
}

/** How many parsed templates an engine keeps, and how much source they may stand for. */
export const TEMPLATE_CACHE = { entries: 2000, characters: 4_000_000 } as const;

/** The calls of one Handlebars template that may wait for an answer. Each costs a render of the template so far. */
export const MAX_HANDLEBARS_WAITS = 1000;
