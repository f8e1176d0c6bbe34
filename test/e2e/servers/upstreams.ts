import { SYSTEM_PYTHON } from '../../../src/host/container-paths.ts';
import { withBuilder } from '../../../src/images/builder.ts';
import { goImage } from '../../../src/toolchains/go/go.ts';
import { withSession } from './session.ts';

export const GO_VERSION = '1.26.8';

/** Where each client downloads from when nothing is set. Our servers pass requests on to these and to nothing else. */
export type Upstreams = Record<'apt' | 'security' | 'conda' | 'pypi' | 'files' | 'go' | 'sums', string>;

const ASK_THE_CLIENTS = `
import glob, json, subprocess, sys
sys.path += ["/opt/tools", *glob.glob("/usr/share/python-wheels/pip-*.whl")]
import rattler
from pip._internal.models.index import PyPI

def ask(*command):
    return subprocess.check_output(command, text=True, env={}).split()

apt = ask("/usr/bin/apt-get", "indextargets", "--no-release-info", "--format=$(REPO_URI)")
go, sums = ask("/opt/go/bin/go", "env", "GOPROXY", "GOSUMDB")
urls = {
    "apt": apt[0], "security": apt[-1], "conda": rattler.Channel("conda-forge").base_url,
    "pypi": PyPI.simple_url, "files": "https://" + PyPI.file_storage_domain,
    "go": go.split(",")[0], "sums": "https://" + sums,
}
print(json.dumps({name: url.rstrip("/") for name, url in urls.items()}))
`;

export function askUpstreams(): Promise<Upstreams> {
  return withSession({}, async (session) => {
    const spec = { title: 'ask the clients', from: await goImage(session, GO_VERSION), downloads: 'none' } as const;
    const answer = await withBuilder(
      session,
      spec,
      () => {},
      (builder) => builder.capture([SYSTEM_PYTHON, '-c', ASK_THE_CLIENTS]),
    );
    return JSON.parse(answer);
  });
}
