export { buildCatalog, type CatalogOptions } from './build';
export { itemAt, membersOf, postOrder } from './graph';
export { describeState } from './messages';
