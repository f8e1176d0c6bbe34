#!/bin/sh
# What a person needs beside the project's toolchains.
set -eu
sh "$(dirname "$0")/../recipes/apt.sh" bash-completion build-essential jq less libpq-dev nano openssh-client pkg-config \
  sudo unzip vim-tiny zip
echo 'runner ALL=(ALL) NOPASSWD:ALL' >/etc/sudoers.d/runner
# A checkout that a virtual machine shares may seem to be root's.
git config --system --add safe.directory '*'
# Debian's login shells would replace the PATH.
echo "PATH='$PATH'" >/etc/profile.d/toolchains.sh
# pnpm would keep its store in the checkout. Where the checkout is root's, so is the user.
for home in /home/runner /root; do
  mkdir -p "$home/.config/pnpm"
  echo store-dir=/cache/pnpm >"$home/.config/pnpm/rc"
done
chown -R runner: /home/runner
