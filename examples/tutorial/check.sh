#!/usr/bin/env bash
# usage: check.sh PROGRAM
#
# The program must print just what the text blocks of docs/tutorial.md show.
set -euo pipefail

page=$(dirname "$0")/../../docs/tutorial.md
"$1" | diff -u <(awk '/^```/ { inside = $0 == "```text"; next } inside' "$page") -
