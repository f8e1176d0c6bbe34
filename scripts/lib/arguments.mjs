/** A script's own arguments. They follow its path, which under zx is not the first argument. */
export function scriptArguments() {
  return process.argv.slice(process.argv.findIndex((arg) => arg.endsWith('.mjs')) + 1);
}
