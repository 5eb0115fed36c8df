import { sql, type Sql } from './sql';

/** The first of the two numbers of an advisory lock. In ASCII they read `brin`, `brio` and `brip`. */
const TASKS = 0x6272696e;
export const SLOT_LOCKS = TASKS + 1;
export const SEAT_LOCKS = TASKS + 2;

const TASK_NUMBERS = { schema: 1, keys: 2, changes: 3, pruning: 4 };

type Task = keyof typeof TASK_NUMBERS;

/** Lets one master at a time do a task, until its transaction ends. Only later statements see what the last one did. */
export function lock(task: Task): Sql {
  return sql`SELECT pg_advisory_xact_lock(${TASKS}, ${TASK_NUMBERS[task]})`;
}

/** Gives a row if it got the lock, and does not wait. */
export function tryLock(task: Task): Sql {
  return sql`SELECT WHERE pg_try_advisory_xact_lock(${TASKS}, ${TASK_NUMBERS[task]})`;
}
