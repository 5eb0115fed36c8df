/** The words of each line that has any. */
export function rowsOf(text: string): [name: string, ...words: string[]][] {
  return text.split('\n').flatMap((line) => {
    const [name, ...words] = line.trim().split(/\s+/);
    return name ? [[name, ...words]] : [];
  });
}
