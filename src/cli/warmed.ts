let hasRun = false;

export function noteSuitesRan(): void {
  hasRun = true;
}

/** Whether the code of a whole run has been compiled, and so is worth caching. */
export function hasRunSuites(): boolean {
  return hasRun;
}
