#!/bin/sh
# fetch_sources.sh DIRECTORY PACKAGE...: unpacks the upstream source of each Debian source package into
# DIRECTORY/PACKAGE. It uses the system's mirrors through a private index, and leaves apt's settings unchanged.
set -eu
mkdir -p "$1"
output_directory=$(realpath "$1")
shift
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir -p lists/partial parts
# shellcheck disable=SC2016
apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' 'Identifier: Packages' "Origin: Debian" |
  sort -u >sources.list
run_apt() {
  apt-get -qq -o Dir::Etc::SourceList="$work/sources.list" -o Dir::Etc::SourceParts="$work/parts" \
    -o Dir::State::Lists="$work/lists" -o Dir::Cache="$work" -o APT::Sandbox::User="$(id -un)" "$@"
}
run_apt update
run_apt source --download-only "$@"
for package in "$@"; do
  mkdir -p "$output_directory/$package"
  tar -xf "$package"_*.orig.tar.?z --strip-components 1 -C "$output_directory/$package"
done
