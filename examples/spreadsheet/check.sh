#!/usr/bin/env bash
# usage: check.sh PROGRAM
#
# docs/formulas.md shows a run, in which what is typed follows "> ".
set -euo pipefail

run=$(sed -n '/^> total = /,/^\x60/{/^\x60/!p}' "$(dirname "$0")/../../docs/formulas.md")
[[ $run ]]
sed -n 's/^> //p' <<<"$run" | "$1" | diff -u <(grep -v '^> ' <<<"$run") -
