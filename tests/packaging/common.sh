# shellcheck shell=bash
# Moves the calling test to a temporary folder that holds a copy of consumer/.
set -euo pipefail

source_root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
read -ra cxx <<<"${CXX:-c++}"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cp -R "$source_root/tests/packaging/consumer" .

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# Commits the source as it is now, uncommitted changes included, to a new repository in pleach/.
snapshot() {
  export GIT_CONFIG_GLOBAL=/dev/null
  # A git hook that runs the tests sets variables that point at the real repository.
  unset GIT_DIR GIT_INDEX_FILE GIT_WORK_TREE
  git init --quiet pleach
  git -C pleach --work-tree="$source_root" add --all
  git -C pleach -c user.name=test -c user.email=test@example.invalid commit --quiet -m Snapshot
  git -C pleach restore .
}

# install_build BUILD PREFIX LIBDIR: installs the build in hand under root/, so that no library is
# compiled again. Sets `pkgconfig` to the folder of its .pc files.
install_build() {
  meson install -C "$1" --destdir "$scratch/root" --no-rebuild --quiet
  pkgconfig=$scratch/root$3/pkgconfig
  sed -i "s|^prefix=.*|prefix=$scratch/root$2|" "$pkgconfig"/*.pc
  # Meson points this at the libraries in the build folder.
  unset LD_LIBRARY_PATH
}

# Fails unless the consumer in build/ is compiled with PLEACH_COMPILED.
require_define() {
  grep -q -- '-DPLEACH_COMPILED .*consumer/main.cpp' <<<"$(ninja -C build -t commands consumer)" ||
    fail "PLEACH_COMPILED is not defined"
}

# compile_and_run FLAG...
compile_and_run() {
  "${cxx[@]}" -std=c++20 consumer/main.cpp "$@" -o program
  ./program
}
