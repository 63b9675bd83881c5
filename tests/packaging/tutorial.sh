#!/usr/bin/env bash
# usage: tutorial.sh BUILD PREFIX LIBDIR
#
# A reader who types only what docs/tutorial.md shows, against an installed copy, gets the output
# that it shows. The copy comes from the build in hand, so that no library is compiled again.
# shellcheck source=tests/packaging/common.sh
source "$(dirname "$0")/common.sh"

# blocks LANGUAGE
blocks() {
  awk -v fence='```'"$1" '/^```/ { inside = $0 == fence; next } inside' "$source_root/docs/tutorial.md"
}

meson install -C "$1" --destdir "$scratch/root" --no-rebuild --quiet
pkgconfig=$scratch/root$3/pkgconfig
sed -i "s|^prefix=.*|prefix=$scratch/root$2|" "$pkgconfig"/*.pc

# Meson points this at the libraries in the build folder.
unset LD_LIBRARY_PATH

mkdir calc
cd calc
blocks meson >meson.build
blocks cpp >main.cpp
meson setup build --pkg-config-path "$pkgconfig" -Ddebug=false
meson compile -C build
"$source_root/examples/tutorial/check.sh" build/calc
