/** The fields of a line of fstab(5) or of the kernel's lists, in which white space is written in octal. */
export function splitFields(line: string): string[] {
  return line
    .trim()
    .split(/[ \t]+/)
    .map(unescapeField);
}

export function unescapeField(field: string): string {
  return field.replace(/\\([0-3][0-7]{2})/g, (_, octal: string) => String.fromCharCode(parseInt(octal, 8)));
}

export function escapeField(field: string): string {
  return field.replace(/[ \t\r\n\\]|^#/g, (character) => `\\${character.charCodeAt(0).toString(8).padStart(3, '0')}`);
}

/** A comma between quotes, as in an SELinux context, divides nothing. */
export function splitOptions(options: string): string[] {
  return options.match(/(?:[^,"]|"[^"]*")+/g) ?? [];
}

export function withoutEndSlash(path: string): string {
  return path.replace(/(?<=[^/:])\/+$/, '');
}
