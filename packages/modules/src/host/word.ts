import { text, type ValueType } from '@brine/functions';

/** Text of one shape, for a name that goes into a path, a line of a file or a program's arguments. */
export function shaped(label: string, shape: RegExp): ValueType<string> {
  return {
    label,
    read(value) {
      const written = text.read(value);
      return written !== undefined && shape.test(written) ? written : undefined;
    },
  };
}

/** What a program cannot take for an option or a pattern, and what cannot lead out of a folder. */
export const plainName = shaped('a name of letters, digits and . _ - + @ :', /^\w[\w.+@:\\-]*$/);
