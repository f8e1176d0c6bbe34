const HINTS: [RegExp, string][] = [
  [/no space left on device|disk quota exceeded/i, "The engine's disk is full. Free some of it with: contract clean"],
  [
    /exec format error|can neither be executed natively/i,
    'The engine cannot emulate that platform. Turn on its emulation, or choose its own platform.',
  ],
  [
    /certificate verif(y|ication) failed|unknown ?issuer|unknown authority|certificate is not trusted|invalid peer certificate/i,
    'A server uses a certificate authority that we do not know. Name its file with: contract setup --certificate FILE',
  ],
  [
    /lockfile at `uv.lock` needs to be updated/,
    'uv.lock does not match pyproject.toml. Update it with: uv lock\nTo install it as it is, set locked = false under [python].',
  ],
  [
    /fatal error: \S+\.h(pp)?: No such file|cannot find -l\w|was not found in the pkg-config search path/,
    'A package is built from source and needs a library. Add it under [python], as in: apt = ["libxml2-dev"]',
  ],
  [
    /(wheels?|distribution)\b[\s\S]{0,300}\b\w*linux\w*_aarch64|EBADPLATFORM[\s\S]*arm64/,
    'A dependency has no build for arm64. Run under emulation, which is slower: --platform linux/amd64',
  ],
  [
    /\b40[17]\W+(unauthori[sz]ed|proxy auth)|HTTP error 40[17]|proxy authentication required|lack of valid authentication/i,
    'A mirror or the proxy refused the login. Check the name and password in its URL, with / @ : and % percent-encoded.',
  ],
  [
    /resolv\w+ (host: )?'?host\.docker\.internal/i,
    "This engine cannot reach your machine's loopback. Give the proxy or mirror an address that containers can reach.",
  ],
  [
    /could not resolve|failure (in name resolution|resolving)|dns error|timed out|connection (refused|reset)|unreachable|error sending request|failed to (download|fetch)|unexpected.(EOF|end of file)|error reading a body|incomplete-?(read|download)/i,
    'A download failed. Run "contract doctor" to see what a container can reach, and "contract setup" to choose mirrors.',
  ],
];

/** The next step after a failure whose output has a known cause. */
export function hintFor(output: string, exitCode?: number): string | undefined {
  if (exitCode === 137) return 'It was killed: the engine stopped, or ran out of memory.';
  return HINTS.find(([pattern]) => pattern.test(output))?.[1];
}

const NETWORK_FAILURE =
  /could not resolve (host|proxy)|failure (in name resolution|resolving)|dns error|timed out|connection (refused|reset|broken)|network is unreachable|no route to host|error sending request|server error \(5\d\d|too many 5\d\d error|\bE(AI_AGAIN|NOTFOUND|CONNREFUSED|CONNRESET|TIMEDOUT)\b/i;

/** Whether a command failed because a server gave no answer, as opposed to one that it did not like. */
export function isNetworkFailure(output: string): boolean {
  return NETWORK_FAILURE.test(output);
}
