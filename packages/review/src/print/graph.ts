import { dict, type Dict } from '@brine/core';
import { Page, printableLine } from '@brine/output';
import type { Graph, GraphNode } from '../graph';
import { findingsAsData, writeFindings } from './findings';

/** For Graphviz, with a box around the states of each SLS. */
export function graphAsDot({ minion, nodes, edges }: Graph): string {
  const quoted = (...lines: string[]) =>
    `"${lines.map((line) => printableLine(line).replace(/["\\]/g, '\\$&').replaceAll('&', '&amp;')).join('\\n')}"`;
  const clusters = bySls(nodes).flatMap(([sls, members], number) => [
    `  subgraph cluster_${number} {`,
    `    label=${quoted(sls)};`,
    ...members.map(([index, node]) => `    s${index} [label=${quoted(...labelOf(node))}];`),
    '  }',
  ]);
  const arrows = edges.map(
    ({ from, to, kind }) => `  s${from} -> s${to} [label="${kind}"${kind === 'require' ? '' : ', style=dashed'}];`,
  );
  return [`digraph ${quoted(minion)} {`, '  rankdir=LR;', '  node [shape=box];', ...clusters, ...arrows, '}', ''].join(
    '\n',
  );
}

export function graphAsMermaid({ nodes, edges }: Graph): string {
  // Mermaid reads a label as HTML and Markdown, and writes a character by its number as `#35;`.
  const escaped = (line: string) =>
    printableLine(line).replace(/[^\w ./:@=-]/gu, (character) => `#${character.codePointAt(0) ?? 0};`);
  const quoted = (...lines: string[]) => `"${lines.map(escaped).join('<br>') || ' '}"`;
  const clusters = bySls(nodes).flatMap(([sls, members], number) => [
    `  subgraph sls${number}[${quoted(sls)}]`,
    ...members.map(([index, node]) => `    s${index}[${quoted(...labelOf(node))}]`),
    '  end',
  ]);
  const arrows = edges.map(({ from, to, kind }) => `  s${from} ${kind === 'require' ? '-->' : '-.->'}|${kind}| s${to}`);
  return ['flowchart LR', ...clusters, ...arrows, ''].join('\n');
}

export function graphAsData({ minion, nodes, edges, findings }: Graph): Dict {
  const states = nodes.map(({ fun, id, name, sls, place: { file, line } }) =>
    dict({ function: fun, id, name, sls, file, line }),
  );
  return new Map([
    ...dict({ minion, states, edges: edges.map((edge) => dict({ ...edge })) }),
    ...findingsAsData(findings),
  ]);
}

/** What the picture leaves out, for standard error. */
export function graphFindingsAsText({ findings }: Graph): string {
  const page = new Page(false);
  writeFindings(page, findings);
  return page.text;
}

function labelOf({ fun, id, name }: GraphNode): string[] {
  return name === id || name.length > 60 ? [fun, id] : [fun, id, name];
}

function bySls(nodes: readonly GraphNode[]): [string, [number, GraphNode][]][] {
  const groups = new Map<string, [number, GraphNode][]>();
  for (const [index, node] of nodes.entries()) {
    const members = groups.get(node.sls) ?? [];
    groups.set(node.sls, members);
    members.push([index, node]);
  }
  return [...groups];
}
