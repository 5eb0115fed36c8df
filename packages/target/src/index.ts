export { compileTarget, type Matcher, type TargetedMinion } from './evaluate';
export { parseTarget, type TargetOptions } from './parse';
export { targetSchema } from './schema';
export { impliedTargetType, listedIds, TARGET_TYPES, typeOfTarget, type Target, type TargetType } from './target';
export { parseSubnet } from './subnet';
export {
  mineAnswer,
  mineAudienceSchema,
  mineEditSchema,
  mineQuerySchema,
  MOST_NAMES_A_QUERY,
  namesRemovedBy,
} from './mine';
export type { MineAudience, MineEdit, MineQuery, MineReader } from './mine';
export { compileExplanation, termsOf } from './explain';
