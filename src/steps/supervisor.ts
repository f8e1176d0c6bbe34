import { PassThrough, type Writable } from 'node:stream';
import { type Received, receiveArtifacts } from '../artifacts/receive.ts';
import type { Container } from '../engine/container.ts';
import { type CommandOptions, spawn } from '../engine/exec.ts';
import { EnvironmentError } from '../errors.ts';
import { SCRIPTS, SYSTEM_PYTHON } from '../host/container-paths.ts';
import type { Replacement } from '../host/secrets.ts';
import { secondsSince } from '../host/units.ts';
import { readMessages } from './messages.ts';
import type { Step, StepOutcome } from './step.ts';

/** One process in a container that runs steps, one at a time, and enforces their limits. */
export interface Supervisor {
  /** Starts a step that `waits`. It must be the next one to be run. */
  startEarly(step: Step): void;
  /** Throws if no exit status is reported. `output` gets both of the step's streams. */
  run(step: Step, output: Writable): Promise<StepOutcome>;
  /** What the running step has recorded so far, or else the last one. */
  records(): Map<string, Buffer>;
  /** Brings back the files that match, named from the first of `roots` that holds them, and ends the supervisor. */
  finish(artifacts: ArtifactRequest): Promise<Received>;
  /** Ends the supervisor, and brings nothing back. */
  stop(): Promise<void>;
}

interface ArtifactRequest {
  patterns: string[];
  cwd: string;
  folder: string;
  roots: string[];
  secrets?: Replacement[];
}

export const SUPERVISOR_COMMAND = [SYSTEM_PYTHON, '-E', '-S', `${SCRIPTS}/run/supervise.py`];

// The supervisor enforces a step's limit. This one is for when it cannot, as when a test has stopped it.
const GRACE_SECONDS = 120;
// A record that is cut short has no end, which the judge refuses.
const MAX_RECORD_BYTES = 200_000_000;

export async function startSupervisor(
  container: Container,
  options: CommandOptions,
  command = SUPERVISOR_COMMAND,
): Promise<Supervisor> {
  const [stdout, stderr] = [new PassThrough(), new PassThrough()];
  const { stdin, exitCode } = await spawn(container.handle, command, { ...options, cwd: '/', stdout, stderr });
  const ended = exitCode.finally(() => {
    stdout.end();
    stderr.end();
  });
  ended.catch(() => {});
  const messages = readMessages(stdout);
  const send = (request: object) => stdin.write(`${JSON.stringify(request)}\n`);
  let chunks = new Map<string, Buffer[]>();
  const records = () => new Map([...chunks].map(([name, parts]) => [name, Buffer.concat(parts)]));

  const follow = async (output: Writable) => {
    let room = MAX_RECORD_BYTES;
    for (;;) {
      const { value: message } = await messages.next();
      if (!message) throw endedEarly(await ended);
      const { kind, name, content } = message;
      if (kind === 'ended') return JSON.parse(content.toString());
      if (kind === 'output') await write(output, content);
      else room -= content.length;
      if (kind === 'record' && room >= 0) (chunks.get(name) ?? chunks.set(name, []).get(name))?.push(content);
    }
  };
  return {
    startEarly: (step) => void send({ do: 'start', step }),
    records,
    async run(step, output) {
      const start = performance.now();
      chunks = new Map();
      send({ do: 'run', step });
      const stuck = new EnvironmentError('timeout', `"${step.name}" did not end after its time limit`);
      const timer = setTimeout(
        () => stdin.destroy(stuck),
        Math.min(2 ** 31 - 1, (step.seconds + GRACE_SECONDS) * 1000),
      );
      const reported = await follow(output).finally(() => clearTimeout(timer));
      return { ...reported, seconds: secondsSince(start), records: records() };
    },
    async finish({ patterns, cwd, folder, roots, secrets }) {
      const { tar, received } = receiveArtifacts(folder, roots, secrets);
      stderr.pipe(tar);
      send({ do: 'finish', artifacts: patterns, cwd });
      const succeeded = ended.then((status) => status === 0 || Promise.reject(endedEarly(status)));
      return (await Promise.all([received, succeeded]))[0];
    },
    async stop() {
      send({ do: 'stop' });
      stdout.resume();
      stderr.resume();
      const status = await ended;
      if (status !== 0) throw endedEarly(status);
    },
  };
}

function write(output: Writable, content: Buffer): Promise<void> {
  return new Promise((resolve, reject) => output.write(content, (error) => (error ? reject(error) : resolve())));
}

function endedEarly(status: number): EnvironmentError {
  return new EnvironmentError('engine', `the suite's container failed before it could report (status ${status})`, {
    fix: status === 137 ? 'It was killed: the engine stopped, or ran out of memory.' : undefined,
  });
}
