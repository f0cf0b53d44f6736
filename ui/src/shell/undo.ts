// The steps that can be undone, latest last. They last as long as the window.

const MAX_STEPS = 100;

/** The engine keeps what was removed for half a minute. The offer ends a little before that. */
export const REMOVAL_SECONDS = 28;

export interface Step {
  /** What was done, as a sentence. */
  text: string;
  undo: () => Promise<unknown>;
  /** When it stops being possible. */
  expires?: number;
}

export function undoHistory() {
  const steps: Step[] = [];
  let queue: Promise<unknown> = Promise.resolve();

  /** Runs changes and undos one at a time, so that a quick Z undoes the change just before it. */
  function inOrder<T>(work: () => Promise<T>): Promise<T> {
    const done = queue.then(work);
    queue = done.catch(() => {});
    return done;
  }

  return {
    inOrder,
    latest: () => steps.at(-1),
    record(step: Step) {
      steps.push(step);
      if (steps.length > MAX_STEPS) steps.shift();
    },
    /** Undoes the latest step, and says what became of it. One that fails is dropped. */
    undo: () =>
      inOrder(async () => {
        const step = steps.pop();
        if (!step) return "There is nothing to undo.";
        if (hasExpired(step)) return `Too late to undo: ${step.text}`;
        await step.undo();
        return `Undone: ${step.text}`;
      }),
  };
}

export function hasExpired({ expires }: Step): boolean {
  return expires !== undefined && Date.now() >= expires;
}

export const changes = undoHistory();
