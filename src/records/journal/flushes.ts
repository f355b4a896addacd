/** Runs flushes one after another. Those that are asked for while one runs share the next. */
export class Flushes {
  private next?: Promise<void>;
  private last = Promise.resolve();

  constructor(private readonly flush: () => Promise<void>) {}

  /** Settles as the first flush that starts after this call does. */
  request(): Promise<void> {
    if (!this.next) {
      this.next = this.last.then(() => {
        this.next = undefined;
        return this.flush();
      });
      this.last = this.next.catch(() => undefined);
    }
    return this.next;
  }

  /** Resolves once every flush that was asked for is over, however it went. */
  idle(): Promise<void> {
    return this.last;
  }
}
