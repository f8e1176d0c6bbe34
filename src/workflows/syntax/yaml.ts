import { type Document, isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from 'yaml';
import { messageOf } from '../../errors.ts';
import { decodeText, MAX_NESTING } from '../../host/text.ts';
import { oneLine, Unreadable } from '../unread.ts';
import { LIMITS } from './limits.ts';

export type KeyPath = (string | number)[];

export interface YamlDocument {
  text: string;
  data: unknown;
  /** The line of a key, or of the nearest parent that exists. */
  lineOf(keys: KeyPath): number;
  /** Whether the value is a `|` block, whose lines are the file's lines. */
  isBlock(keys: KeyPath): boolean;
}

export function parseYaml(bytes: Uint8Array): YamlDocument {
  if (bytes.length > LIMITS.workflowBytes) throw new Unreadable('the file is larger than the limit of 256 KiB');
  const lines = new LineCounter();
  const { text, document, data } = readDocument(bytes, lines);
  return {
    text,
    data,
    lineOf: (keys) => lines.linePos(findNode(document, keys).offset).line,
    isBlock: (keys) => {
      const { node } = findNode(document, keys);
      return isScalar(node) && node.type === 'BLOCK_LITERAL';
    },
  };
}

function readDocument(
  bytes: Uint8Array,
  lineCounter: LineCounter,
): { text: string; document: Document; data: unknown } {
  try {
    const text = decodeText(bytes, 'the file').replace(/\r\n?/g, '\n');
    // The library's own check for repeated keys is quadratic.
    const document = parseDocument(text, { lineCounter, uniqueKeys: false, prettyErrors: false, logLevel: 'error' });
    const refuse = (offset: number, reason: string) => {
      throw new Error(`line ${lineCounter.linePos(offset).line}: ${reason}`);
    };
    const [error] = document.errors;
    if (error)
      refuse(error.pos[0], error.code === 'RESOURCE_EXHAUSTION' ? TOO_DEEP : `not valid YAML: ${error.message}`);
    checkNodes(document, refuse);
    return { text, document, data: document.toJS({ maxAliasCount: LIMITS.aliases }) };
  } catch (error) {
    throw new Unreadable(oneLine(messageOf(error), 200));
  }
}

const TOO_DEEP = `nested deeper than the limit of ${MAX_NESTING}`;

function checkNodes(document: Document, refuse: (offset: number, reason: string) => void): void {
  let aliases = 0;
  visit(document, {
    Node(_, node, parents) {
      const offset = node.range?.[0] ?? 0;
      if (parents.filter(isNode).length > MAX_NESTING) refuse(offset, TOO_DEEP);
      if (isAlias(node)) {
        if (++aliases > LIMITS.aliases) refuse(offset, `more than the limit of ${LIMITS.aliases} aliases`);
        if (parents.some((parent) => isNode(parent) && !isAlias(parent) && parent.anchor === node.source)) {
          refuse(offset, 'an alias refers to itself');
        }
      }
      if (!isMap(node)) return;
      const seen = new Set<string>();
      for (const { key } of node.items) {
        const at = (isNode(key) ? key.range?.[0] : undefined) ?? offset;
        if (String(key) === '<<') refuse(at, 'merge keys (<<) are not read');
        if (seen.has(String(key))) refuse(at, `the key "${key}" is repeated`);
        seen.add(String(key));
      }
    },
  });
}

function findNode(document: Document, keys: KeyPath): { node: unknown; offset: number } {
  let node: unknown = document.contents;
  let offset = 0;
  for (const key of keys) {
    const pair = isMap(node) ? node.items.find((item) => String(item.key) === String(key)) : undefined;
    const start = isSeq(node) ? node.items[Number(key)] : pair?.key;
    if (!isNode(start)) return { node: undefined, offset };
    offset = start.range?.[0] ?? offset;
    node = pair ? pair.value : start;
    if (isAlias(node)) node = node.resolve(document);
  }
  return { node, offset };
}
