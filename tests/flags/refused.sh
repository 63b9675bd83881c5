#!/usr/bin/env bash
# usage: refused.sh PERSIST_LIBRARY
library=$(realpath "$1")
# shellcheck source=tests/packaging/common.sh
source "$(dirname "$0")/../packaging/common.sh"

cat >main.cpp <<'CPP'
#include <pleach/persist/digest.hpp>
int main() { return pleach::digest(nullptr).bytes[0]; }
CPP

# refused FLAG TEXT
refused() {
  local output
  ! output=$("${cxx[@]}" -std=c++20 "$1" -I "$source_root/include" main.cpp "$library" 2>&1) ||
    fail "$1 builds"
  [[ $output == *"$2"* ]] || fail "$1 does not say '$2': $output"
  (($(wc -l <<<"$output") < 25)) || fail "$1 says too much: $output"
}

refused -fno-rtti 'Pleach needs RTTI and exceptions'
refused -fno-exceptions 'Pleach needs RTTI and exceptions'
refused -D_GLIBCXX_DEBUG same_standard_library_flags
refused -D_GLIBCXX_USE_CXX11_ABI=0 same_standard_library_flags
