#!/usr/bin/env bash
# Unpacks Debian's arm64 builds of the core's libraries into a folder. apt keeps its lists in a
# temporary folder, so the system does not gain an architecture.
set -euo pipefail

root=$1
[ ! -d "$root" ] || exit 0

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir -p lists/partial
[ "$(id -u)" != 0 ] || chown -R _apt .

arm_apt() {
	apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Dir::Cache="$work" \
		-o Dir::State::Lists="$work/lists" -o Dir::State::status=/dev/null "$@"
}

arm_apt update
arm_apt download libfftw3-dev libfftw3-double3 libopenblas-pthread-dev libopenblas0-pthread \
	libgfortran5 libcmocka-dev libcmocka0
for package in *.deb; do
	dpkg-deb -x "$package" unpacked
done
mkdir -p "$(dirname "$root")"
mv unpacked "$root"
