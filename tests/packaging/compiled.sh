#!/usr/bin/env bash
# usage: compiled.sh BUILD PREFIX LIBDIR
#
# An installed pleach-compiled is found by pkg-config and CMake, and its define reaches no other user.
# shellcheck source=tests/packaging/common.sh
source "$(dirname "$0")/common.sh"

install_build "$@"
export PKG_CONFIG_PATH=$pkgconfig
for file in "$pkgconfig"/*.pc; do
  [[ $file == */pleach-compiled.pc ]] || ! grep -i compiled "$file" || fail "$file asks for too much"
done

read -ra cflags < <(pkg-config --cflags pleach-compiled)
read -ra libs < <(pkg-config --libs pleach-compiled)
read -ra plain_cflags < <(pkg-config --cflags pleach)
libs+=("-Wl,-rpath,$scratch/root$3")
[[ ${cflags[*]} == *-DPLEACH_COMPILED* ]] || fail "pkg-config gives '${cflags[*]}'"

# Hidden symbols keep the program's copies apart from the library's.
mixed=$source_root/tests/packaging/mixed
"${cxx[@]}" -std=c++20 -fvisibility=hidden "${cflags[@]}" -c "$mixed/compiled.cpp"
"${cxx[@]}" -std=c++20 -fvisibility=hidden "${plain_cflags[@]}" -c "$mixed/header_only.cpp"
[[ $(nm --undefined-only --demangle compiled.o) == *pleach::* ]] ||
  fail "PLEACH_COMPILED leaves nothing to the library"
# The linker keeps the first copy of each inline function.
for objects in 'compiled.o header_only.o' 'header_only.o compiled.o'; do
  # shellcheck disable=SC2086
  "${cxx[@]}" $objects "${libs[@]}" -o program
  ./program || fail "the program of $objects is wrong"
done

printf '%s\n' '#include <pleach/reflect.hpp>' 'int main() {}' >empty.cpp
for flag in -D_GLIBCXX_DEBUG -D_GLIBCXX_USE_CXX11_ABI=0; do
  ! output=$("${cxx[@]}" -std=c++20 "$flag" empty.cpp "${cflags[@]}" "${libs[@]}" 2>&1) ||
    fail "$flag links"
  [[ $output == *same_standard_library_flags* ]] || fail "$flag does not say why: $output"
done

sed -i s/pleach::pleach/pleach::compiled/ consumer/CMakeLists.txt
cmake -S consumer -B build -G Ninja -DCMAKE_PREFIX_PATH="$scratch/root$2"
cmake --build build
build/consumer
require_define
