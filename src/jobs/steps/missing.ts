/** Programs of GitHub's runner that a job's machine lacks. */
const RUNNER_PROGRAMS = [
  ...['ansible', 'ant', 'aws', 'az', 'bazel', 'buildah', 'bundle', 'cargo', 'chromedriver', 'clang', 'clang\\+\\+'],
  ...['cmake', 'composer', 'conda', 'dotnet', 'firefox', 'gcloud', 'gem', 'gfortran', 'gh', 'go', 'google-chrome'],
  ...['gradle', 'helm', 'hg', 'java', 'javac', 'kind', 'kubectl', 'mvn', 'mysql', 'nginx', 'ninja', 'php', 'podman'],
  ...['pwsh', 'ruby', 'rustc', 'rustup', 'shellcheck', 'snap', 'swig', 'systemctl', 'xvfb-run', 'yamllint', 'yarn'],
  ...['yq', 'add-apt-repository', 'autoconf', 'automake', 'autoreconf', 'bison', 'flex', 'pg_ctlcluster'],
];

const SIGNS: [pattern: RegExp, reason: (found: string) => string][] = [
  [
    new RegExp(`: (${RUNNER_PROGRAMS.join('|')}): (?:command not found|not found|No such file or directory)$`, 'm'),
    (name) => `it runs ${name}, which GitHub's runner has and this machine lacks`,
  ],
  [/^(postgresql|mysql): unrecognized service$/m, (name) => `it starts the ${name} that comes with GitHub's runner`],
  [
    /^E: (?:Unable to locate package|Package) '?([\w.+-]+)/m,
    (name) => `Debian, which stands in for Ubuntu here, has no package ${name}`,
  ],
  [
    /Failed to download:? `?\S*\/(python-build-standalone)\//,
    () => 'a tool downloads a Python of its own, which cannot be reached from here',
  ],
  [
    /(?:unable to access 'https:\/\/|curl: \(\d+\) .* )((?:[\w-]+\.)?github(?:usercontent)?\.com)(?:\/\S*': (?:Could not resolve|Failed to connect|CONNECT tunnel)|$| port)/m,
    (host) => `it downloads from ${host}, which cannot be reached from here`,
  ],
  [/No download found for request: ([\w.+-]+)/, (request) => `uv asks for ${request}, which cannot be supplied here`],
];

/** Why a step failed for lack of something that CI has, if its last lines show that. */
export function findMissing(lastLines: string): string | undefined {
  for (const [pattern, reason] of SIGNS) {
    const [, found] = pattern.exec(lastLines) ?? [];
    if (found) return reason(found);
  }
  return undefined;
}

/** The same for the password of the user's proxy or mirror, which only a step that installs gets. */
export function findRefusedLogin(lastLines: string, downloads: Record<string, string>): string | undefined {
  const hosts = Object.values(downloads).flatMap((url) => /:\/\/[^/]*@([^/:]+)/.exec(url)?.[1] ?? []);
  // pip asks for the password, and fails for lack of an answer.
  const isPlain = hosts.length > 0 && /proxy authentication required|in _prompt_for_password/i.test(lastLines);
  const namesMirror =
    hosts.some((host) => lastLines.includes(host)) && /\b401\b|authentication credentials/.test(lastLines);
  if (!isPlain && !namesMirror) return undefined;
  return 'a step that does more than install needs the password of your proxy or mirror, and does not get it';
}
