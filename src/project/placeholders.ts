const PLACEHOLDER = /\$(\$?)\{([^}]*)\}/g;

/** The names in a text's `${...}`. `$${` stands for a literal `${`. */
export function placeholdersIn(text: string): string[] {
  return [...text.matchAll(PLACEHOLDER)].filter(([, escaped]) => !escaped).map(([, , name]) => name as string);
}

/** Names without a value are left as they are: in a setup command they are the shell's. */
export function fillPlaceholders(text: string, values: ReadonlyMap<string, string>): string {
  return text.replace(PLACEHOLDER, (whole, escaped: string, name: string) =>
    escaped ? whole.slice(1) : (values.get(name) ?? whole),
  );
}
