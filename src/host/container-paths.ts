/** Places in the container. The scripts under docker/ agree with these. */
export const SCRIPTS = '/opt/contract';
export const RECIPES = `${SCRIPTS}/recipes`;
export const CERTIFICATES = `${SCRIPTS}/certificates.pem`;
export const WORKSPACE = '/workspace';
export const SCRATCH = '/scratch';
export const RESULTS = '/out';
/** Each test session appends to a file of its own here, whose name starts with its runner's and a "-". */
export const RECORDS = `${RESULTS}/records`;
export const SOURCES = '/sources';
export const BUILDS = '/builds';
export const USER = 'runner';
/** Debian's Python, for our own scripts. */
export const SYSTEM_PYTHON = '/usr/bin/python3';
