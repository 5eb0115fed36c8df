export { GitRemotes } from './remotes';
export { Snapshots } from './snapshots';
export { GitTrees } from './trees';
