import * as z from 'zod';

export const duration = z.string().regex(/^[1-9]\d{0,3}[smh]$/, 'expected a time such as "90s", "10m" or "1h"');

export const size = z.string().regex(/^[1-9]\d* ?[MGmg][Bb]$/, 'expected a size such as "512MB" or "20GB"');

export function secondsOf(time: string): number {
  return Number.parseInt(time, 10) * (time.endsWith('h') ? 3600 : time.endsWith('m') ? 60 : 1);
}

export function bytesOf(amount: string): number {
  return Number.parseInt(amount, 10) * (/G/i.test(amount) ? 1e9 : 1e6);
}

export function secondsSince(start: number): number {
  return Math.round(performance.now() - start) / 1000;
}
