import { flag, integer, oneOf, oneOrMore, optional, required, text, type ValueType } from '@brine/functions';
import { shaped } from '../host/word';
import { splitOptions, unescapeField, withoutEndSlash } from './fields';
import { FSTAB_KEYS } from './fstab';

/** A space may be written as it is, or escaped as fstab or a shell would have it. */
function field(label: string, shape: RegExp): ValueType<string> {
  return {
    label,
    read(value) {
      const written = shaped(label, shape).read(value);
      return written === undefined ? undefined : withoutEndSlash(unescapeField(written).replaceAll('\\ ', ' '));
    },
  };
}

export const absolute = field('an absolute path', /^\/.*$/);
export const deviceName = field('a device, a path or a share', /^[^-\s].*$/);
export const pointOrNone = field('an absolute path, none or swap', /^(\/.*|none|swap)$/);
export const typeName = shaped('a type of file system', /^\w[\w.,+-]*$/);

export const optionList: ValueType<string[]> = {
  label: 'options with commas between them, or a list of options',
  read(value) {
    const options = oneOrMore(shaped('', /^.*$/)).read(value)?.flatMap(splitOptions);
    return options?.length === 0 ? ['defaults'] : options?.map((option) => unescapeField(option.trim()));
  },
};

export const point = required(absolute, 'The mount point.');
export const opts = optional(optionList, 'The mount options.', ['defaults']);
export const dump = optional(integer, "fstab's fifth field.", 0);
export const pass_num = optional(integer, "fstab's sixth field: the order of checks at boot.", 0);
export const mkmnt = optional(flag, 'Whether a missing mount point is made.', false);
export const user = optional(text, 'The user to mount or unmount as.');
export const config = optional(text, 'The fstab file.', '/etc/fstab');
export const match_on = optional(
  oneOrMore(oneOf('auto', ...FSTAB_KEYS)),
  'The fields by which a line of fstab is this one. By default its mount point, or else its disk.',
  ['auto'],
);
export const not_change = optional(flag, 'Whether a line that is there is left as it is.', false);
