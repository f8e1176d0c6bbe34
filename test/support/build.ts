import { prepare } from '../../scripts/lib/prepare.mjs';

/** Tests start the bundled program, so it must be as new as its sources. */
export const setup = prepare;
