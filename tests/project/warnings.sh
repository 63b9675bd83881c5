#!/usr/bin/env bash
# usage: warnings.sh SOURCE_ROOT TARGET, in the build folder
#
# Each tests/*/warnings/*.cpp starts with `// warning: TEXT`. Under strict flags it must compile,
# with one warning that holds TEXT for each line that ends in `// warns`, and no other. The compiler
# and its other flags are those that build TARGET.
set -euo pipefail

# What follows -MD in a compile command names its own input and outputs.
compile=$(ninja -t commands "$2" | sed -n '/headers_main\.cpp/s/ -MD .*//p')
compile+=' -Wno-error -Wshadow -Wconversion -Wsign-conversion -fsyntax-only -fdiagnostics-color=never'

status=0
for file in "$1"/tests/*/warnings/*.cpp; do
  read -r first <"$file"
  expected=$(grep -c '// warns$' "$file")
  if output=$(sh -c "$compile"' "$0"' "$file" 2>&1) &&
    (($(grep -c ': warning: ' <<<"$output") == expected)) &&
    (($(grep ': warning: ' <<<"$output" | grep -cF "${first#'// warning: '}") == expected)); then
    echo "ok: $file"
  else
    printf 'FAILED: %s: it must compile with just its %s warnings\n%s\n' "$file" "$expected" "$output"
    status=1
  fi
done
exit "$status"
