/** Bytes in memory, or a file to copy. */
export type StoredData = Uint8Array | { readonly copyOf: string };

/** What applying a plan does to the file, link or folder at an absolute path. */
export interface Alteration {
  readonly path: string;
  /** `absent` takes all below the path with it. */
  readonly becomes: 'absent' | 'unknown' | StoredData;
  /** Set when the data differs each time that it is planned, as a salted hash does. */
  readonly isSalted?: boolean | undefined;
}

/** What the plans of earlier states alter, and the host does not show because they have not been applied. */
export interface Foresight {
  isRemoved(path: string): boolean;
  /** What such a plan leaves in a file, if there is one and that is known. */
  contentsOf(path: string): StoredData | undefined;
  /** Says that this plan rests on a path as the host has it. If such a plan alters the path, this one is uncertain. */
  relyOn(path: string): void;
}
