#!/usr/bin/env bash
# usage: rejects.sh SOURCE_ROOT TARGET, in the build folder
#
# Each tests/*/rejects/*.cpp starts with `// error: TEXT`. It must fail to compile, with output
# that holds TEXT and is under 30 lines. The compiler and its flags are those that build TARGET.
set -euo pipefail

checksum() { sha256sum | cut -c 1-32; }

check() {
  local file=$1 first output problem
  read -r first <"$file"
  local expected=${first#'// error: '}
  if [[ $expected == "$first" ]]; then
    problem="its first line is not '// error: TEXT'"
  elif output=$(sh -c "$compile"' -fsyntax-only -fdiagnostics-color=never "$0"' "$file" 2>&1); then
    problem="it compiles"
  elif [[ $output != *"$expected"* ]]; then
    problem="the message lacks '$expected'"
  elif (($(wc -l <<<"$output") >= 30)); then
    problem="the message has $(wc -l <<<"$output") lines; it must have under 30"
  else
    echo "ok: $file"
    touch "$passed/$(checksum <"$file")"
    return
  fi
  printf 'FAILED: %s: %s\n%s\n' "$file" "$problem" "$(head -n 60 <<<"${output-}")"
  return 1
}

# What follows -MD in a compile command names its own input and outputs.
compile=$(ninja -t commands "$2" | sed -n '/headers_main\.cpp/s/ -MD .*//p')

# A file that has passed is not compiled again until it, a header, the flags or this script change.
passed=$2.rejects/$({
  echo "$compile"
  cat "$0"
  find "$1/include" "$1/tests" -name '*.hpp' -exec sha256sum {} + | sort
} | checksum)
[[ -d $passed ]] || rm -rf "$2.rejects"
mkdir -p "$passed"

files=()
for file in "$1"/tests/*/rejects/*.cpp; do
  [[ -e $passed/$(checksum <"$file") ]] || files+=("$file")
done
((${#files[@]})) || exit 0

# Most of each file's time would go on other libraries' headers. Both compilers look for a .gch.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp "$1/tests/precompiled/system.hpp" "$scratch"
sh -c "$compile"' -x c++-header "$0" -o "$0.gch"' "$scratch/system.hpp"
compile+=" -include ${scratch@Q}/system.hpp"

export compile passed
export -f check checksum
printf '%s\0' "${files[@]}" | xargs -0 -n 1 -P "$(nproc)" bash -c 'check "$@"' bash
