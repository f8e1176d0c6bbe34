import type { Cause } from '../policy/types.ts';

/** What differs between two runs of one fault: addresses, ids, temporary folders, ports and times. */
const INCIDENTAL = /0x[\da-f]+|\b[\da-f-]{12,}\b|\/(?:tmp|scratch)\/[^\s'"]+|\b\d{5,}\b|\b\d+\.\d+ ?m?s\b/gi;
const VALUES = /'[^']*'|"[^"]*"|\d+/g;

/**
 * Groups failing cases, or problems, in the order of each group's first member. Two causes are alike if they have one
 * reason, or if they come from one line and differ only in their values. Those of different `kindOf` never are.
 */
export function groupByCause<Item extends Cause>(
  items: readonly Item[],
  kindOf: (item: Item) => unknown = () => '',
): [Item, ...Item[]][] {
  const groups: [Item, ...Item[]][] = [];
  const byKey = new Map<string, Item[]>();
  for (const item of items) {
    const reason = (item.reason ?? '').replace(INCIDENTAL, '_');
    const forms = [[reason], ...(item.line ? [[item.file, item.line, reason.replace(VALUES, '_')]] : [])];
    const keys = forms.map((form) => JSON.stringify([kindOf(item), ...form]));
    let group = keys.map((key) => byKey.get(key)).find(Boolean);
    if (group) group.push(item);
    else group = groups[groups.push([item]) - 1] as Item[];
    for (const key of keys) if (!byKey.has(key)) byKey.set(key, group);
  }
  return groups;
}
