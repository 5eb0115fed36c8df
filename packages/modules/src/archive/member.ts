/** What an archive holds under one name. */
export interface Member {
  /** As the archive has it. */
  readonly name: string;
  readonly kind: 'file' | 'directory' | 'symlink' | 'hardlink' | 'special';
  /** What a link leads to. That of a hard link is the name of an earlier member. */
  readonly link?: string | undefined;
  readonly mode?: number | undefined;
  readonly modified: Date;
  readonly owner?: ArchivedOwner;
}

export interface ArchivedOwner {
  readonly uid: number;
  readonly gid: number;
  readonly user: string;
  readonly group: string;
}

/** A member as it is read. Its contents can be had only until the next member is asked for. */
export interface OpenMember extends Member {
  readonly contents: AsyncIterable<Uint8Array>;
}

export const ARCHIVE_FORMATS = ['tar', 'zip'] as const;

export type ArchiveFormat = (typeof ARCHIVE_FORMATS)[number];
