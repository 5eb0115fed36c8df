import { Graph, layout, type EdgeLabel, type GraphLabel, type NodeLabel } from '@dagrejs/dagre';
import { DELAYED, MEMBER, type Link } from './relations';

const STATE = { width: 160, height: 46 };
const JUNCTION = { width: 8, height: 8 };
const LETTER_WIDTH = 6;

interface Point {
  readonly x: number;
  readonly y: number;
}

/** By its top left corner. */
interface Box extends Point {
  readonly width: number;
  readonly height: number;
}

export interface Drawing {
  readonly width: number;
  readonly height: number;
  readonly nodes: readonly (Box & { node: number })[];
  readonly edges: readonly (Omit<Link, 'kind'> & { path: string; label: string; labelAt: Point; isDelayed: boolean })[];
}

/** From top to bottom in the order of need, so that delayed states stand under their caller. */
export function draw(nodes: readonly number[], links: readonly Link[]): Drawing {
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>();
  graph.setGraph({ rankdir: 'TB', nodesep: 18, ranksep: 40, edgesep: 14, marginx: 20, marginy: 20 });
  for (const node of nodes) graph.setNode(String(node), { ...(node < 0 ? JUNCTION : STATE) });
  const pairs = joined(links).map(({ kinds, ...ends }) => {
    // Most links are of this kind, so only the others are named.
    const label = kinds.filter((kind) => kind !== 'require' && kind !== MEMBER).join(', ');
    const placed: EdgeLabel = { width: label.length * LETTER_WIDTH, height: label ? 12 : 0, labelpos: 'c' };
    graph.setEdge(String(ends.needed), String(ends.needing), placed);
    return { ...ends, label, placed, isDelayed: kinds.includes(DELAYED) };
  });
  layout(graph);
  const { width = 0, height = 0 } = graph.graph();
  const boxOf = (node: number): Box => {
    const { x = 0, y = 0, width, height } = graph.node(String(node));
    return { x: x - width / 2, y: y - height / 2, width, height };
  };
  return {
    width,
    height,
    nodes: nodes.map((node) => ({ node, ...boxOf(node) })),
    edges: pairs.map(({ placed: { points = [], x = 0, y = 0 }, ...edge }) => ({
      ...edge,
      path: curve(anchored(points, boxOf(edge.needed), boxOf(edge.needing))),
      labelAt: { x, y },
    })),
  };
}

/** One edge for each pair of nodes, however many links they have. */
function joined(links: readonly Link[]): { needed: number; needing: number; kinds: string[] }[] {
  const pairs = new Map<string, { needed: number; needing: number; kinds: string[] }>();
  for (const { kind, needed, needing } of links) {
    const kinds = new Set(pairs.get(`${needed} ${needing}`)?.kinds).add(kind);
    pairs.set(`${needed} ${needing}`, { needed, needing, kinds: [...kinds] });
  }
  return [...pairs.values()];
}

/** The layout aims an edge at a node's centre. This leads it out of the foot of one and into the head of the other. */
function anchored(points: readonly Point[], from: Box, to: Box): Point[] {
  const between = points.slice(1, -1);
  const towards = ({ x, width }: Box, aim: Point | undefined): number => {
    const [centre, reach] = [x + width / 2, width * 0.35];
    return centre + Math.min(Math.max(((aim?.x ?? centre) - centre) / 2, -reach), reach);
  };
  const start = { x: towards(from, between[0]), y: from.y + from.height };
  return [start, ...between, { x: towards(to, between.at(-1)), y: to.y }];
}

/** A smooth line that starts and ends straight down. */
function curve(points: readonly Point[]): string {
  const slopeAt = (index: number): number => {
    const [before, here, after] = [points[index - 1], points[index], points[index + 1]];
    if (!before || !here || !after || (here.x - before.x) * (after.x - here.x) <= 0) return 0;
    const gentler = Math.min(Math.abs(here.x - before.x), Math.abs(after.x - here.x));
    return Math.sign(after.x - before.x) * gentler * 0.6;
  };
  const steps = points.map(({ x, y }, index) => {
    const last = points[index - 1];
    if (!last) return `M${x} ${y}`;
    const [leaves, arrives] = [slopeAt(index - 1), slopeAt(index)];
    const reach = (slope: number): number => (y - last.y) * (slope === 0 ? 0.7 : 0.2);
    return `C${last.x + leaves} ${last.y + reach(leaves)} ${x - arrives} ${y - reach(arrives)} ${x} ${y}`;
  });
  return steps.join('');
}
