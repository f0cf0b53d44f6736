/**
 * Makes `read` run one at a time. Any number of requests during a run cause one more run after it,
 * so a burst of changes costs two reads, and the last read always begins after the last change.
 */
export function coalesce(read: () => Promise<void>): () => Promise<void> {
  let running: Promise<void> | undefined;
  let stale = false;
  async function drain() {
    try {
      while (stale) {
        stale = false;
        await read();
      }
    } finally {
      running = undefined;
    }
  }
  return () => {
    stale = true;
    running ??= drain();
    return running;
  };
}
