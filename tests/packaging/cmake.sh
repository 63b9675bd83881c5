#!/usr/bin/env bash
# A CMake project takes the core from a git URL, as the manual says, or pleach-compiled from a folder.
# Only with --build is that compiled and run, which takes a minute.
# shellcheck source=tests/packaging/common.sh
source "$(dirname "$0")/common.sh"

# configure LINES: sets up the consumer with LINES in place of its find_package.
configure() {
  local template
  template=$(<"$source_root/tests/packaging/consumer/CMakeLists.txt")
  echo "${template/find_package(pleach 0.1 REQUIRED)/$1}" >consumer/CMakeLists.txt
  cmake -S consumer -B build -G Ninja
}

snapshot
git -C pleach tag tested
configure "$(sed -n "/^include(FetchContent)/,/^FetchContent_MakeAvailable/ {
  s|URL|file://$scratch/pleach|; s|COMMIT|tested|; p }" "$source_root/docs/install.md")"
cmake --build build
build/consumer
cmake --install build --prefix prefix
[[ ! -e prefix ]] || fail "Pleach installs files"
[[ -z $(find build -name '*.o' -path '*pleach-compiled*') ]] || fail "a library that nothing links is built"

rm -r build/consumer
mv pleach consumer/pleach
configure 'add_subdirectory(pleach)'
sed -i s/pleach::pleach/pleach::compiled/ consumer/CMakeLists.txt
cmake build
require_define
if [[ ${1-} == --build ]]; then
  cmake --build build
  build/consumer
fi
