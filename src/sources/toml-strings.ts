import { type AST, getStaticTOMLValue, parseTOML } from 'toml-eslint-parser';
import type { PlacedString } from './json-strings.ts';

/** The string values of a TOML document outside its arrays, whether under tables, inline tables or dotted keys. */
export function listTomlStrings(toml: string): PlacedString[] {
  return parseTOML(toml, { tomlVersion: 'latest' }).body[0].body.flatMap((node) => stringsOf(node, []));
}

function stringsOf(node: AST.TOMLTable | AST.TOMLKeyValue, parents: string[]): PlacedString[] {
  const keys = [...parents, ...getStaticTOMLValue(node.key)];
  const content = node.type === 'TOMLTable' ? node : node.value;
  if ('body' in content) return content.body.flatMap((child) => stringsOf(child, keys));
  if (content.type !== 'TOMLValue' || content.kind !== 'string') return [];
  return [{ keys, value: content.value, start: content.range[0], end: content.range[1] }];
}
