let isWhole = false;

export function noteWholeRun(): void {
  isWhole = true;
}

/** Whether all the code of the command has been compiled, and so is worth caching. */
export function wasWholeRun(): boolean {
  return isWhole;
}
