import { fillPlaceholders } from '../../project/placeholders.ts';

export const KINDS = ['sources', 'builds', 'services'] as const;
export type Kind = (typeof KINDS)[number];

/** From "builds.old" to "new". */
export type Renames = Map<string, string>;

export function renamed(renames: Renames, kind: Kind, name: string): string {
  return renames.get(`${kind}.${name}`) ?? name;
}

export function renamePlaceholders(text: string, renames: Renames): string {
  const values = [...renames].map(([key, name]): [string, string] => [key, `\${${key.split('.')[0]}.${name}}`]);
  return replacePlaceholders(text, new Map(values));
}

/** Unlike filling them in, this leaves a text of our format: an escaped `$${` stays escaped. */
export function replacePlaceholders(text: string, values: ReadonlyMap<string, string>): string {
  return text
    .split('$${')
    .map((piece) => fillPlaceholders(piece, values))
    .join('$${');
}
