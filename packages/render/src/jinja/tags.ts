import type { Value } from '@brine/core';
import type { Rendered, Tag } from '@brine/jinja';
import { readJson, readYaml, readYamlFragment } from '../rendered-text';

/** `import_yaml`, `load_yaml` and their kin for JSON and text, and `profile`. */
export function saltTags(): Map<string, Tag> {
  const readers = { yaml: readYaml, json: readJson, text: ({ text }: Rendered): Value => text };
  const tags = new Map<string, Tag>([['profile', { form: 'section', end: 'endprofile' }]]);
  for (const [format, convert] of Object.entries(readers)) {
    tags.set(`import_${format}`, { form: 'import', convert });
    tags.set(`load_${format}`, {
      form: 'capture',
      end: 'endload',
      convert: format === 'yaml' ? readYamlFragment : convert,
    });
  }
  return tags;
}
