/** For PowerShell on Windows, and for a POSIX shell elsewhere. */
export function quoteWord(word: string, platform: NodeJS.Platform): string {
  const isWindows = platform === 'win32';
  if ((isWindows ? /^[\w.:=/\\-]+$/ : /^[\w.:=/@+,-]+$/).test(word)) return word;
  // PowerShell also ends a string at a typographic quote.
  return `'${isWindows ? word.replace(/['\u2018-\u201b]/g, '$&$&') : word.replaceAll("'", "'\\''")}'`;
}
