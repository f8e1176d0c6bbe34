import path from 'node:path';
import { oneLine } from '../unread.ts';

// What only the runner knows travels through YAML, expressions and shell as Unicode noncharacters,
// which no real text holds and no parser treats specially.
export const UNKNOWN = '\uFDD0';
export const WORKSPACE = '/\uFDD1workspace';
export const TEMP = '/\uFDD1temp';
export const ENV_FILE = '/\uFDD1env';
/** The step summary and the step's outputs: nothing written there reaches a test unnoticed. */
export const REPORT_FILE = '/\uFDD1report';
export const containerIdOf = (service: string) => `\uFDD1service-${service}`;

export const isKnown = (text: string) => !text.includes(UNKNOWN);
export const namesRunnerPath = (text: string) => text.includes('\uFDD1');

export const forUser = (text: string) => text.replaceAll(UNKNOWN, '…').replace(/\/?\uFDD1/g, '$');
export const quoteForUser = (text: string) => `\`${oneLine(forUser(text))}\``;

/** The path of `file` from `folder`, or undefined when it is outside. */
export function pathWithin(folder: string, file: string): string | undefined {
  const relative = path.posix.relative(folder, file);
  return relative.split('/')[0] === '..' ? undefined : relative;
}
