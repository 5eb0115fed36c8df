/** An answer that is at hand or on its way. Hot paths stay synchronous while their answers are at hand. */
export type Awaitable<T> = T | Promise<T>;

/** `await` for code that must stay synchronous when it can. */
export function andThen<T, U>(value: Awaitable<T>, next: (value: T) => Awaitable<U>): Awaitable<U> {
  return value instanceof Promise ? value.then(next) : next(value);
}
