#!/bin/sh
# Lays a Debian root out as the official slim image is: deb822 sources, no manuals or locale data, apt's hooks.
set -eu
cd /etc/apt
awk '/^deb / { printf "Types: deb\nURIs: %s\nSuites: %s\nComponents: main\n", $(NF-2), $(NF-1)
  print "Signed-By: /usr/share/keyrings/debian-archive-keyring.gpg\n" }' sources.list >sources.list.d/debian.sources
rm sources.list
echo 'DPkg::Post-Invoke { "rm -f /var/cache/apt/archives/*.deb /var/cache/apt/*.bin || true"; };
Dir::Cache::pkgcache ""; Dir::Cache::srcpkgcache "";' >apt.conf.d/docker-clean
echo 'Acquire::GzipIndexes "true";' >apt.conf.d/docker-gzip-indexes
printf '#!/bin/sh\nexit 101\n' >/usr/sbin/policy-rc.d
chmod +x /usr/sbin/policy-rc.d
for folder in doc info linda lintian/overrides locale man omf; do
  echo "path-exclude /usr/share/$folder/*"
  rm -rf "/usr/share/${folder:?}/"*
done >/etc/dpkg/dpkg.cfg.d/docker
