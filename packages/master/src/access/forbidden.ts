import { BrineError } from '@brine/core';

/** A user asked for more than their access list allows. */
export class ForbiddenError extends BrineError {}
