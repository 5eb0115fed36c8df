import fs from 'node:fs';
import path from 'node:path';

export function docPage(name: string): string {
  return fs.readFileSync(path.join(__dirname, '../../docs', name), 'utf8');
}

/** The code block that a page shows after naming a file. */
export function fileShownIn(page: string, file: string): string {
  const shown = page.split(`\`${file}\``)[1]?.match(/^```\w+\n([^]*?)^```/m)?.[1];
  if (shown === undefined) throw new Error(`the page does not show ${file}`);
  return shown;
}
