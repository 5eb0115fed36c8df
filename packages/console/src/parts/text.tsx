import { useState } from 'preact/hooks';
import type { Field, Form } from '../answers';
import { counted } from '../words';

const FIRST_LINES = 40;
const MORE_LINES = 2000;

/** A minion's text as it is, a part at a time if it is long. */
export function Lines({ text, isDiff = false }: { text: string; isDiff?: boolean }) {
  const [most, setMost] = useState(FIRST_LINES);
  // Salt's diffs begin with two headers that name no file.
  const all = (isDiff ? text.replace(/^--- ?\n\+\+\+ ?\n/, '') : text).replace(/\n$/, '').split('\n');
  const shown = all.slice(0, most);
  const rest = all.length - shown.length;
  return (
    <div class="lines">
      <pre>{isDiff ? shown.map(diffLine) : shown.join('\n')}</pre>
      {rest > 0 && (
        <button class="plain" onClick={() => setMost(most + MORE_LINES)}>
          Show {counted(Math.min(rest, MORE_LINES), 'more line')}
        </button>
      )}
    </div>
  );
}

function diffLine(line: string) {
  if (line.startsWith('+')) return <ins>{line}</ins>;
  if (line.startsWith('-')) return <del>{line}</del>;
  return <span class={line.startsWith('@@') ? 'hunk' : undefined}>{line}</span>;
}

export function Fields({ fields }: { fields: readonly Field[] }) {
  if (fields.length === 0) return null;
  return (
    <dl class="fields">
      {fields.map(({ label, text, isDiff }) => (
        <div key={label} class={isDiff ? 'wide' : undefined}>
          <dt class={isDiff && label === 'diff' ? 'unseen' : undefined}>{label}</dt>
          <dd>
            <Lines text={text} isDiff={isDiff} />
          </dd>
        </div>
      ))}
    </dl>
  );
}

/** What a state said and did. */
export function Report({ comment, changes, warnings }: Pick<Form, 'comment' | 'changes' | 'warnings'>) {
  return (
    <>
      {comment && <p class="comment">{comment}</p>}
      <Fields fields={changes} />
      {warnings.map((warning) => (
        <p key={warning} class="notice pending">
          {warning}
        </p>
      ))}
    </>
  );
}
