#!/usr/bin/env bash
# usage: run.sh DIR [PLATFORM...]
# Builds main.cpp for each platform and runs it. DIR holds the environments that `./dev portable`
# installs: `libcxx`, `zig`, and `headers` with Boost and range-v3.
set -euo pipefail

dir=$(realpath "$1")
root=$(cd "$(dirname "$0")/../.." && pwd)
platforms=("${@:2}")
((${#platforms[@]})) || platforms=(libcxx-14 libcxx aarch64 musl musl-aarch64)

export ZIG_GLOBAL_CACHE_DIR=$dir/zig-cache ZIG_LOCAL_CACHE_DIR=$dir/zig-cache
# Debian's Boost uses std::unary_function, which a current libc++ does not have.
headers=(-isystem "$dir/headers/include")
zig=("$dir/zig/bin/zig" c++ "${headers[@]}")
# This processor checks signed return addresses.
qemu=(qemu-aarch64 -cpu 'max,pauth-impdef=on' -L /usr/aarch64-linux-gnu)

check() {
  local compiler runner=()
  case $1 in
    libcxx-14) compiler=(clang++-14 -stdlib=libc++) ;;
    libcxx)
      compiler=("$dir/libcxx/bin/clang++" -stdlib=libc++ "${headers[@]}" "-Wl,-rpath,$dir/libcxx/lib")
      ;;
    aarch64) compiler=(aarch64-linux-gnu-g++ -mbranch-protection=standard) runner=("${qemu[@]}") ;;
    musl) compiler=("${zig[@]}" -target x86_64-linux-musl) ;;
    musl-aarch64) compiler=("${zig[@]}" -target aarch64-linux-musl) runner=("${qemu[@]}") ;;
    *)
      echo "The platforms are libcxx-14, libcxx, aarch64, musl and musl-aarch64." >&2
      exit 2
      ;;
  esac
  "${compiler[@]}" -std=c++20 "-O${OPTIMIZATION:-2}" -Wall -Wextra -Wpedantic -Werror -pthread \
    -I "$root/include" "$root/tests/portable/main.cpp" -o "$dir/portable-$1" &&
    "${runner[@]}" "$dir/portable-$1"
}

failed=0
for platform in "${platforms[@]}"; do
  if check "$platform"; then
    echo "$platform: passed"
  else
    echo "$platform: FAILED"
    ((++failed))
  fi
done
echo "$((${#platforms[@]} - failed)) passed, $failed failed"
((failed == 0))
