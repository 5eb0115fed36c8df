/** Answers by question. A subclass of its own, kept in `Observations`, lets a run ask each question once. */
export class Memo<Answer> {
  readonly #answers = new Map<string, Promise<Answer>>();

  /** `question` is plain data that holds all on which the answer depends. */
  once(question: unknown, ask: () => Promise<Answer>): Promise<Answer> {
    const key = JSON.stringify([question]);
    const answer = this.#answers.get(key) ?? ask();
    this.#answers.set(key, answer);
    return answer;
  }
}
