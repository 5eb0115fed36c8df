import type { Example } from '../example';

const system = { programs: ['update-alternatives'] };
const both = `for choice in true:10 false:20; do
  update-alternatives --install /usr/bin/truth truth /bin/\${choice%:*} \${choice#*:}
done`;
const install = (path: string): string =>
  `alternatives.install {name: truth, link: /usr/bin/truth, path: ${path}, priority: 5}`;

export const examples: Example[] = [
  { state: install('@OUT@/mine'), after: ['file.managed {name: @OUT@/mine}'], system },
  { state: install('/bin/nowhere'), outcome: 'fails without changes', system },
  { state: 'alternatives.set {name: truth, path: /bin/sh}', after: [install('/bin/sh')], system, prepare: both },
  { state: 'alternatives.remove {name: truth, path: /bin/false}', system, prepare: both },
  { state: 'alternatives.auto {name: truth}', system, prepare: `${both}; update-alternatives --set truth /bin/true` },
];
