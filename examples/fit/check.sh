#!/usr/bin/env bash
# usage: check.sh PROGRAM
#
# A table gives the same fit however it was saved, and a damaged one gets an error.
set -euo pipefail
program=$1
status=0

# expect TEXT TABLE [FORMULA]: the output must hold TEXT. TABLE has printf's escapes.
expect() {
  local output
  output=$(printf '%b' "$2" | "$program" "${3-y = a * x + b}" /dev/stdin a=1 b=1 2>&1) || true
  if [[ $output != *"$1"* ]]; then
    echo "FAILED: $2 gives $output"
    status=1
  fi
}

# By hand, the slope is 8.5 / 5 and the line goes through (2.5, 4.25).
for table in \
  'x,y\n1,1.5\n2,4\n3,4.5\n4,7\n' \
  '\xef\xbb\xbfx,y\r\n1,1.5\r\n2,4\r\n\r\n3,4.5\r\n,\r\n4,7' \
  'Growth of y with x in 2 dishes\n\nx;y;\n1;1,5;\n2;4;\n;;\n3;4,5;\n4;7;\n' \
  'site name\ty\tx\rnorth, upper\t1.5\t1\r\t4\t2\rsouth\t+4.5\t3\reast\t7E0\t4\r' \
  '"note","x","y"\n"a, ""b""","1","1.5"\n,2,4\n,3,4.5\n,4,7\n' \
  '# x   y\n  1  1.5\n# again\n  2    4\n  3  4.5\n  4\t7\n' \
  'x, y\n1, 1.5\n2, 4\n3, 4.5\n4, 7\n' \
  'x\t\ty\tz\n1\t1.5\t9\n2\t4\t8\n3\t4.5\t7\n4\t7\t6\n' \
  'x | y\n--+--\n1 | 1.5\n2 | 4\n3 | 4.5\n4 | 7\n'; do
  expect 'a = 1.7 +- 0.2828' "$table"
done

expect 'line 3: "" under "y" is no number' 'x,y\n1,2\n2,\n3,4\n4,5\n'
expect 'line 2: "n/a" under "x" is no number' 'x,y\nn/a,2\n2,3\n3,4\n4,5\n'
expect 'line 4: it has 3 cells' 'x,y\n1,2\n2,3\n3,4,5\n4,5\n'
expect 'no line has each of the columns' 't,y\n1,2\n'
expect 'not UTF-8' '\xff\xfex\x00'
expect 'more rows than' 'x,y\n1,2\n'
expect 'do not determine' 'x,y\n1,2\n2,3\n3,5\n' 'y = x + a + b'
expect 'the formula has no b' 'x,y\n1,2\n2,3\n3,5\n' 'y = a * x'
expect 'a slope is not finite on row 2' 'x,y\n2,2\n1,3\n3,5\n' 'y = a * sqrt(x - b)'
expect 'does not settle' 'x,y\n0,5.01\n60,3.69\n120,2.75\n180,2.02\n' 'y = a * exp(-b * x)'
expect 'a = 2e+17' 'x,y\n1,3e17\n2,5e17\n3,7e17\n'
expect 'a = 2 ' 'x,y (n=3)\n1,3\n2,5\n3,7\n' '"y (n=3)" = a * x + b'
expect 'column 9: expected' '' 'y = a * * x'
exit "$status"
