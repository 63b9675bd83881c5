#!/usr/bin/env bash
# usage: tutorial.sh BUILD PREFIX LIBDIR
#
# A reader who types only what docs/tutorial.md shows, against an installed copy, gets the output
# that it shows.
# shellcheck source=tests/packaging/common.sh
source "$(dirname "$0")/common.sh"

# blocks LANGUAGE
blocks() {
  awk -v fence='```'"$1" '/^```/ { inside = $0 == fence; next } inside' "$source_root/docs/tutorial.md"
}

install_build "$@"

mkdir calc
cd calc
blocks meson >meson.build
blocks cpp >main.cpp
meson setup build --pkg-config-path "$pkgconfig" -Ddebug=false
meson compile -C build
"$source_root/examples/tutorial/check.sh" build/calc
