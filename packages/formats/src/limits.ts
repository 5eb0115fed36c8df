/** What a YAML or JSON text may ask for. Each limit is far above what real trees need. */
export const LIMITS = {
  /** Characters in one text. */
  length: 32 * 1024 * 1024,
  /** Lists and mappings inside one another, counting those that an alias brings in. */
  depth: 200,
  /** Values that the aliases of one document stand for, in all. Text counts as one for every 64 characters. */
  aliasedValues: 1_000_000,
  /** Digits in an integer, as in Python: converting them costs more than linear time. In YAML a longer run is text. */
  digits: 4300,
} as const;

export const TOO_DEEP = `lists and mappings are nested deeper than the limit of ${LIMITS.depth} levels`;
