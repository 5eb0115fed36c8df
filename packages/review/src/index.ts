export { check } from './check';
export { diff, type Sides } from './diff/diff';
export type { Finding } from './findings';
export { graph, type Graph } from './graph';
export { readSite, type Site, type SiteOptions } from './inputs/site';
export { checkAsData, checkAsText } from './print/check';
export { diffAsData, diffAsText } from './print/diff';
export { graphAsData, graphAsDot, graphAsMermaid, graphFindingsAsText } from './print/graph';
