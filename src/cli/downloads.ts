import prettyBytes from 'pretty-bytes';

const APT_TOTAL = /^(\d+) upgraded, (\d+) newly installed/;
const APT_STEP = /^(Get):\d+ \S+ \S+ \w+ (\S+)|^(Unpacking|Setting up) ([^\s:]+)/;
const APT_CHATTER = /^(Selecting previously|Preparing to unpack|\(Reading database)/;
/** uv names only the large ones. */
const UV_START = /^Downloading (\S+) \(([\d.]+)([KMG])iB\)/;
const UV_END = /^ Download(?:ed|ing) (\S+)$/;

/** Turns the lines of one phase into what is being fetched and how far it is. Most others stay as they are. */
export function followDownloads(): (line: string) => string {
  let packages = 0;
  const counts = new Map<string, number>();
  const sizes = new Map<string, number>();
  const fetched = new Set<string>();
  const sum = (names: Iterable<string>) => [...names].reduce((total, name) => total + (sizes.get(name) ?? 0), 0);

  return (line) => {
    if (APT_CHATTER.test(line)) return '';
    const total = APT_TOTAL.exec(line);
    if (total) {
      packages = Number(total[1]) + Number(total[2]);
      counts.clear();
    }
    const [, verb, name] = APT_STEP.exec(line)?.filter(Boolean) ?? [];
    if (verb && (counts.get(verb) ?? 0) < packages) {
      counts.set(verb, (counts.get(verb) ?? 0) + 1);
      return `${verb === 'Get' ? 'Fetching' : verb} ${name} (${counts.get(verb)} of ${packages})`;
    }

    const [, started, amount, unit = ''] = UV_START.exec(line) ?? [];
    const [, ended] = UV_END.exec(line) ?? [];
    if (started) sizes.set(started, Number(amount) * 1024 ** ' KMG'.indexOf(unit));
    if (ended) fetched.add(ended);
    const waiting = [...sizes.keys()].filter((wheel) => !fetched.has(wheel));
    if (!(started || ended) || waiting.length === 0) return line.trim();
    return `Fetching ${waiting.slice(0, 3).join(', ')} (${prettyBytes(sum(fetched))} of ${prettyBytes(sum(sizes.keys()))})`;
  };
}
