/** For PowerShell on Windows, and for a POSIX shell elsewhere. */
export function quoteWord(word: string, platform: NodeJS.Platform): string {
  const isWindows = platform === 'win32';
  if ((isWindows ? /^[\w.:=/\\-]+$/ : /^[\w.:=/@+,-]+$/).test(word)) return word;
  return `'${word.replaceAll("'", isWindows ? "''" : "'\\''")}'`;
}
