#!/usr/bin/env bash
# usage: check.sh PROGRAM
#
# Runs language-check among edits, and holds it to what it reports and to what it computes.
set -euo pipefail

program=$(realpath "$1")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

expect() { diff -u <(printf '%s\n' "$@") <("$program" results.db shapes.txt shop.txt other.txt); }

echo 'fn area(w: int, h: int): int { w * h }' >shapes.txt
echo 'fn price(w: int): int { 3 * shapes.area(w, w) }' >shop.txt
printf '%s\n' 'type size = size' 'fn even(n: int) { if n < 1 then true else even(n - 2) }' >other.txt
recursive="other:1: the type \`size\` is recursive"
expect "$recursive" '0 restored, 5 computed'
expect "$recursive" '5 restored, 0 computed'

echo 'fn area(w: int, h: int): int { h * w }' >shapes.txt
expect "$recursive" '3 restored, 2 computed'

echo 'fn area(w: int): int { w * w }' >shapes.txt
expect "$recursive" "shop:1: wrong number of arguments: \`shapes.area\` takes 1, not 2" '2 restored, 3 computed'
