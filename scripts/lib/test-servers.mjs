import { $, which } from './zx.mjs';

/** What the tests run on this machine, beside the engine: each program, and its Debian package. */
const PACKAGES = {
  'docker-registry': 'docker-registry',
  sshd: 'openssh-server',
  ssh: 'openssh-client',
  openssl: 'openssl',
  mmdebstrap: 'mmdebstrap',
  python3: 'python3',
  'docker-compose': 'docker-compose',
};

// The tests start these servers themselves, on loopback. The policy file keeps apt from starting them for everyone.
const INSTALL = `
policy=/usr/sbin/policy-rc.d
if [ ! -e $policy ]; then
  trap 'rm -f $policy' EXIT
  printf '#!/bin/sh\\nexit 101\\n' >$policy && chmod +x $policy
fi
# An unreachable third-party source fails the update, although the install does not need it.
apt-get -qq update || true
DEBIAN_FRONTEND=noninteractive apt-get -qq install --yes --no-install-recommends "$@"`;

/** @param {boolean} mayInstall */
export async function requireTestServers(mayInstall) {
  const path = `${process.env.PATH}:/usr/sbin:/sbin`;
  const missing = Object.entries(PACKAGES).flatMap(([program, name]) =>
    which.sync(program, { path, nothrow: true }) ? [] : name,
  );
  if (missing.length === 0) return;
  if (!mayInstall) throw new Error(`the tests need ${missing.join(', ')}. To install them, add --setup.`);
  const sudo = process.getuid?.() === 0 ? [] : ['sudo'];
  console.log(`Installing ${missing.join(', ')}`);
  await $({ stdio: 'inherit' })`${sudo} sh -ec ${INSTALL} sh ${missing}`;
}
