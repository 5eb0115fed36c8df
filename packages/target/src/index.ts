export { compileTarget, type Matcher, type TargetedMinion } from './evaluate';
export { parseTarget, type TargetOptions } from './parse';
export { targetSchema } from './schema';
export { impliedTargetType, listedIds, TARGET_TYPES, type Target, type TargetType } from './target';
export { parseSubnet } from './subnet';
