import type { PlanContext } from '@brine/functions';
import { Accounts } from './accounts';

export function accountsOf(_context: PlanContext): Accounts {
  return new Accounts();
}
