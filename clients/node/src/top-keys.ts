const REPORTED = 10;
const MAX_KEY_LENGTH = 2048;
const SAMPLES_PER_STRIDE = 256;

/** The name of such a key is a credential. */
const SECRET =
  /sess(?:ion|id|[^a-z]|$)|token|secret|passw|csrf|jwt|api.?key|(?:^|[^a-z])(?:o?auth|sid|otp|nonce)(?:[^a-z]|$)/i;

/** Estimates the most-read keys. It counts every read at first and ever fewer later, which bounds time and memory. */
export class TopKeys {
  private reads = new Map<string, number>();
  private samples = 0;
  private stride = 1;
  private skip = 1;

  add(key: string): void {
    if (--this.skip > 0) return;
    this.reads.set(key, (this.reads.get(key) ?? 0) + this.stride);
    if (++this.samples % SAMPLES_PER_STRIDE === 0) this.stride *= 2;
    // A fixed step would keep landing on the same key of a repeating sequence.
    this.skip = 1 + Math.floor(Math.random() * (2 * this.stride - 1));
  }

  /** The hottest keys since the last call. One sample alone says nothing about a key. */
  take(): [key: string, reads: number][] {
    const top = [...this.reads]
      .filter(([key, reads]) => reads > this.stride && key.length <= MAX_KEY_LENGTH && !SECRET.test(key))
      .sort((a, b) => b[1] - a[1])
      .slice(0, REPORTED);
    this.reads = new Map();
    this.samples = 0;
    this.stride = this.skip = 1;
    return top;
  }
}
