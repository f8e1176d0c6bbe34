#!/bin/sh
# runner.sh FOLDER...: the last layer of a job's machine. It makes the folders, and sends apt and uv to our sources.
set -eu
here=$(dirname "$0")
runuser -u runner -- mkdir -p "$@"
# The runner has no uv until a step installs it.
rm -f /usr/local/bin/uv /usr/local/bin/uvx
# Unlike Ubuntu's, Debian's login shells drop the PATH that steps have built.
sed -i 's/^ *PATH=.*/:/' /etc/profile
# Steps put programs there without sudo, as they can on the runner.
chmod 777 /opt /usr/local/bin
for name in apt apt-get; do
  printf '#!/bin/sh\nexec sh %s/apt-get.sh "$@"\n' "$here" >"/usr/local/bin/$name"
  chmod 755 "/usr/local/bin/$name"
done
/usr/bin/python3 -I "$here/uv_downloads.py" /opt/uv-downloads
