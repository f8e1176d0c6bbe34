import { type AST, getStaticTOMLValue, parseTOML } from 'toml-eslint-parser';

/** Finds where a suite's key is written, or else the nearest table that would hold it. */
export function locateKeys(configText: string): (suite: string, key: string) => number {
  const lines = new Map<string, number>();
  const record = (node: AST.TOMLTable | AST.TOMLKeyValue, parents: string[]) => {
    const keys = [...parents, ...getStaticTOMLValue(node.key)];
    for (const [at] of keys.entries()) {
      const key = keys.slice(0, at + 1).join('.');
      if (!lines.has(key)) lines.set(key, node.loc.start.line);
    }
    const body = node.type === 'TOMLTable' ? node.body : node.value.type === 'TOMLInlineTable' ? node.value.body : [];
    for (const child of body) record(child, keys);
  };
  for (const node of parseTOML(configText.replace(/^\uFEFF/, ''), { tomlVersion: '1.1' }).body[0].body)
    record(node, []);
  return (suite, key) => {
    const parent = key.split('.').slice(0, key.startsWith('services.') ? 2 : -1);
    const candidates = [key, parent.join('.')].flatMap((name) => [`suites.${suite}.${name}`, name]);
    return [...candidates, `suites.${suite}`].map((name) => lines.get(name)).find(Boolean) ?? 1;
  };
}
