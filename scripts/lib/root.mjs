import path from 'node:path';

/** The toolkit's checkout. */
export const root = path.resolve(import.meta.dirname, '..', '..');
