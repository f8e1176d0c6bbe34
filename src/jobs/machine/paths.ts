import { RESULTS, SCRATCH, SCRIPTS } from '../../host/container-paths.ts';

/** Places in a job's container. The scripts under docker/jobs agree with these. */
export const JOB_SCRIPTS = `${SCRIPTS}/jobs`;
export const TOOL_CACHE = '/opt/hostedtoolcache';
export const HOME = '/home/runner';
/** Where uv is, which no step finds until one installs it. */
export const OWN_TOOLS = '/opt/tools/bin';
export const UV_DOWNLOADS = '/opt/uv-downloads/list.json';
/** The workspace of a job that does not start by checking out into it. */
export const EMPTY_WORKSPACE = `${HOME}/work/workspace`;
export const STEP_FILES = `${SCRATCH}/runner/steps`;
export const UPLOADS = `${SCRATCH}/uploads`;
/** A script writes here why the job cannot go on as it would in CI. */
export const NOT_COVERED_FILE = `${RESULTS}/not-covered`;

/** `version` is as in "3.12", "3.12.4" or "3.13t". */
export function pythonPrefix(version: string): string {
  return `${TOOL_CACHE}/python/${version}`;
}
