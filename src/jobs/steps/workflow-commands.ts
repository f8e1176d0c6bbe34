import { type Filter, masking } from '../../artifacts/filters.ts';
import type { Replacement } from '../../host/secrets.ts';

/** What a step asked for by printing lines such as `::add-mask::VALUE`. */
export interface Requests {
  /** The job's own list, which this adds to. */
  masks: string[];
  outputs: Record<string, string>;
  /** The first command that GitHub has turned off. It fails the step. */
  refused?: string;
}

const COMMAND = /^\s*::([\w-]+)(?: ([^:]*(?::[^:]+)*))?::(.*?)\r?\n?$/s;
const MAY_BECOME_COMMAND = /^[ \t]*(:$|::|$)/;
const MAX_COMMAND_BYTES = 2 ** 20;
const MAX_MASKS = 1000;

/** Takes the commands out of a step's output, and hides the masks in the rest. */
export function commandFilter(requests: Requests): Filter {
  let hiding = masking(replacementsOf(requests.masks));
  let held = '';
  let isInLine = false;
  let resumeToken: string | undefined;

  /** The text to show in place of the line. */
  const obey = (line: string): string => {
    const [, name = '', properties = '', data = ''] = COMMAND.exec(line) ?? [];
    const value = decode(Buffer.from(data, 'latin1').toString());
    if (resumeToken !== undefined) {
      if (name === resumeToken) resumeToken = undefined;
      return line;
    }
    if (name === 'stop-commands') resumeToken = value;
    else if (name === 'set-output') requests.outputs[decode(/name=([^,]*)/.exec(properties)?.[1] ?? '')] = value;
    else if (name === 'set-env' || name === 'add-path') requests.refused ??= name;
    else if (name === 'add-mask') requests.masks.push(...masksOf(value).slice(0, MAX_MASKS - requests.masks.length));
    else if (name === 'group') return `${data}\n`;
    else if (!['endgroup', 'debug', 'save-state', 'add-matcher', 'remove-matcher'].includes(name)) return line;
    return '';
  };
  // As Latin-1, each byte is one character.
  const show = (text: string) => hiding.pass(Buffer.from(text, 'latin1'));
  const take = (line: string): Buffer[] => {
    const known = requests.masks.length;
    const shown = show(obey(line));
    if (requests.masks.length === known) return [shown];
    const rest = hiding.end();
    hiding = masking(replacementsOf(requests.masks));
    return [shown, rest];
  };
  return {
    pass(chunk) {
      const lines = (held + chunk.toString('latin1')).split(/(?<=\n)/);
      held = '';
      const pieces = lines.flatMap((line) => {
        const isWhole = line.endsWith('\n');
        const mayBeCommand = !isInLine && line.length < MAX_COMMAND_BYTES && MAY_BECOME_COMMAND.test(line);
        if (mayBeCommand && !isWhole) held = line;
        else isInLine = !isWhole;
        if (mayBeCommand) return isWhole ? take(line) : [];
        return show(line);
      });
      return Buffer.concat(pieces);
    },
    end: () => Buffer.concat([...take(held), hiding.end()]),
  };
}

/** The longest first: one may be part of another. */
export function replacementsOf(masks: string[]): Replacement[] {
  return masks.toSorted((a, b) => b.length - a.length).map((mask) => [mask, '***']);
}

function masksOf(value: string): string[] {
  return [value, ...value.split(/[\r\n]/)].map((part) => part.trim()).filter(Boolean);
}

function decode(text: string): string {
  return text.replace(/%(0D|0A|3A|2C|25)/g, decodeURIComponent);
}
