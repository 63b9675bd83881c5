#!/usr/bin/env bash
# usage: gdb.sh BUILD_OF_PROGRAM
#
# The printer, as installed, shows handles as their nodes, and a debugger can call `dump` on any.
program=$(realpath "$1")
# shellcheck source=tests/packaging/common.sh
source "$(dirname "$0")/../packaging/common.sh"

meson setup build "$source_root" -Dauto_features=disabled --prefix "$scratch/prefix" >/dev/null
meson install -C build --quiet

output=$(gdb -nx -batch -ex 'source prefix/share/pleach/pleach_printers.py' \
  -ex 'break stop_here' -ex run -ex up \
  -ex 'print sum' -ex 'print hidden' -ex 'print nothing' \
  -ex 'call pleach::dump(sum)' -ex 'call pleach::dump(nothing)' "$program" 2>&1)

while read -r line; do
  grep -qxF -- "$line" <<<"$output" || fail "gdb did not print '$line', but: $output"
done <<'EXPECTED'
Hidden{id: 7, flag: true}
$1 = calc::Add = {lhs = calc::Num = {value = 1}, rhs = calc::Num = {value = 2.5}}
$2 = Hidden = {id = 7, flag = true}
$3 = null
Add{lhs: Num{value: 1.0}, rhs: Num{value: 2.5}}
null
EXPECTED
