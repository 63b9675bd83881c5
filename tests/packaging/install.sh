#!/usr/bin/env bash
# The release archive installs the core without compiling, for pkg-config and CMake to find.
# shellcheck source=tests/packaging/common.sh
source "$(dirname "$0")/common.sh"

snapshot
meson setup dist pleach -Dauto_features=disabled
meson dist -C dist --no-tests --formats gztar
tar -xzf dist/meson-dist/pleach-*.tar.gz
rm -rf pleach dist

meson setup build pleach-*/ -Dauto_features=disabled --prefix "$scratch/prefix" --libdir lib
meson install -C build --quiet
[[ -z $(find build -name '*.o') ]] || fail "a build with every feature off compiled something"
rm -rf pleach-*/ build

flags=$(PKG_CONFIG_PATH=$scratch/prefix/lib/pkgconfig pkg-config --cflags --libs pleach | xargs)
[[ $flags == "-I$scratch/prefix/include" ]] || fail "pkg-config gives '$flags'"

mv prefix moved
cmake -S consumer -B build -G Ninja -DCMAKE_PREFIX_PATH="$scratch/moved"
cmake --build build
build/consumer

# accepts REQUEST: whether find_package takes the installed version for REQUEST.
accepts() {
  mkdir -p asking
  printf '%s\n' 'cmake_minimum_required(VERSION 3.19)' 'project(asking CXX)' \
    "find_package(pleach $1 REQUIRED)" >asking/CMakeLists.txt
  cmake -S asking -B asking/build -G Ninja -DCMAKE_PREFIX_PATH="$scratch/moved" &>/dev/null
}

version=$(pkg-config --modversion moved/lib/pkgconfig/pleach.pc)
for request in '' 0.0.1 "$version EXACT" "0.1...$version"; do
  accepts "$request" || fail "$version is refused for '$request'"
done
for request in "$version.1" '0.1 EXACT' "0.1...<$version" 0.0.1...0.1; do
  ! accepts "$request" || fail "$version is accepted for '$request'"
done
