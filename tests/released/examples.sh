#!/usr/bin/env bash
# usage: examples.sh BUILD COMMIT
#
# Programs that were written against a release keep working: each of its examples, unchanged, builds
# against the libraries in BUILD and succeeds.
export PKG_CONFIG_PATH=$1/meson-uninstalled
release=$2
# shellcheck source=tests/packaging/common.sh
source "$(dirname "$0")/../packaging/common.sh"

if ! git -C "$source_root" archive --output "$scratch/release.tar" "$release" examples; then
  echo "skipped: this checkout lacks the history up to $release"
  exit 77
fi
tar -xf release.tar
read -ra flags < <(pkg-config --cflags --libs pleach-tensor)
LD_LIBRARY_PATH=$(pkg-config --libs-only-L pleach-tensor | sed 's/ *-L/:/g; s/^://; s/ *$//')
export LD_LIBRARY_PATH

for main in examples/*/main.cpp; do
  "${cxx[@]}" -std=c++20 "$main" "${flags[@]}" -o program || fail "$main does not build"
  ./program </dev/null >/dev/null || fail "$main fails"
  echo "ok: $main"
done
