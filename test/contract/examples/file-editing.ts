import { watched, type Example } from '../example';

const conf = { prepare: 'printf "a=1\\n#b=2\\nc=3\\n" > f' };
const patched = { served: { p: '--- a/f\n+++ b/f\n@@ -1,3 +1,3 @@\n-a=1\n+a=2\n #b=2\n c=3\n' } };
const fails = { outcome: 'fails without changes' } as const;

export const examples: Example[] = [
  { state: 'file.append {name: @OUT@/f, text: [c=3, d=4]}', ...conf },
  { state: 'file.append {name: @OUT@/a/f, source: salt://t, makedirs: true}', served: { t: '{{ grains.id }}\n' } },
  { state: 'file.append {name: @OUT@/a/f, text: x}', ...fails },
  { state: 'file.prepend {name: @OUT@/f, text: c=3, header: true}', ...conf },
  { state: 'file.replace {name: @OUT@/f, pattern: ^a=.*, repl: a=2}', ...conf },
  { state: 'file.replace {name: @OUT@/f, pattern: ^a=.*, repl: a=2, show_changes: false}', ...conf },
  { state: 'file.replace {name: @OUT@/f, pattern: a, repl: b}', ...fails },
  { state: 'file.line {name: @OUT@/f, mode: ensure, content: x, after: ^a, file_mode: 600}', ...conf },
  { state: 'file.line {name: @OUT@/f, mode: insert, content: x, location: end, create: true, file_mode: 600}' },
  { state: 'file.line {name: @OUT@/f, mode: delete, content: x, create: true}' },
  { state: 'file.line {name: @OUT@/f, mode: ensure, content: x, after: =}', ...conf, ...fails },
  { state: 'file.blockreplace {name: @OUT@/f, content: x, append_if_not_found: true}', ...conf },
  { state: 'file.blockreplace {name: @OUT@/watched, content: x, prepend_if_not_found: true}', ...watched },
  { state: 'file.blockreplace {name: @OUT@/f, content: x}', ...conf, ...fails },
  { state: 'file.comment {name: @OUT@/f, regex: ^a}', ...conf },
  { state: 'file.uncomment {name: @OUT@/f, regex: ^b}', ...conf },
  { state: 'file.keyvalue {name: @OUT@/f, key: b, value: 5, uncomment: "#"}', ...conf },
  { state: 'file.keyvalue {name: @OUT@/f, key: b, value: 5, create_if_missing: true}' },
  { state: 'file.patch {name: @OUT@/f, source: salt://p}', ...conf, ...patched },
  { state: 'file.patch {name: @OUT@, source: salt://p, strip: 1, template: jinja}', ...conf, ...patched },
  { state: 'file.patch {name: @OUT@/f, source: salt://p}', prepare: 'echo other > f', ...patched, ...fails },
  { state: 'file.decode {name: @OUT@/f, encoded_data: /wA=}', ...conf },
  { state: 'file.serialize {name: @OUT@/f, dataset: {a: [1]}, mode: 600}' },
  {
    state: 'file.serialize {name: @OUT@/f, serializer: toml, dataset: {t: {b: 2}}, merge_if_exists: true}',
    prepare: 'printf "[t]\\na = 1.0\\n" > f',
  },
  {
    state: 'file.serialize {name: @OUT@/f, serializer: configparser, dataset: {s: {B: 2}}, merge_if_exists: true}',
    prepare: 'printf "[s]\\nb = 1\\n" > f',
  },
];
