// Keeps a burst of changes from starting a process each.

/** Runs `work` one at a time. Calls that come meanwhile share one further run, and resolve when that has ended. */
export function serial(work: () => Promise<void>): () => Promise<void> {
  let last = Promise.resolve();
  let isQueued = false;
  const start = () => {
    isQueued = false;
    return work();
  };
  return () => {
    if (!isQueued) last = last.then(start, start);
    isQueued = true;
    return last;
  };
}
