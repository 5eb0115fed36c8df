export { buildCatalog, type CatalogOptions } from './build';
export { itemAt, membersOf, postOrder, statesIn } from './graph';
export { describeState } from './messages';
