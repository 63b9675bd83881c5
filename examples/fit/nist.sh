#!/usr/bin/env bash
# usage: nist.sh PROGRAM [FOLDER]
#
# Fits the 27 nonlinear regression problems of NIST's Statistical Reference Datasets, from the .dat
# files in FOLDER, and prints how many digits agree with the certified values, from each start.
set -euo pipefail
folder=${2-${PLEACH_SHARED-}/nist}
if [[ ! -d $folder ]]; then
  echo "skipped: there is no $folder"
  exit 77
fi

# digits FILE START: those of the worst parameter, or 0 if a standard error is off by over 1%.
digits() {
  local formula starts
  formula=$(tr -d '\r' <"$1" | sed -En '/^Model:/,/Start 1/p' | sed -En '/^ *(y|log\[y\]) +=/,/^ *$/p' |
    tr -d '\n' | tr '[]' '()' | sed -E 's/\+ +e *$//; s/arctan/atan/')
  mapfile -t starts < <(awk -v start="$2" '/^ *b[0-9]+ = / { print $1 "=" $(2 + start) }' "$1")
  { "$program" "$formula" "$1" "${starts[@]}" || true; } | awk '
    function off(found, certified) { return sqrt((found / certified - 1) ^ 2) }
    FILENAME == "-" { value[$1] = $3; error[$1] = $5; next }
    /^ *b[0-9]+ = / {
      if (off(value[$1], $5) > worst) worst = off(value[$1], $5)
      # Where the data fit to their last digit, the errors are only rounding.
      if ($6 > 1e-9 && off(error[$1], $6) > 0.01) worst = 1
    }
    END { print (worst >= 1 ? 0 : int(-log(worst + 1e-11) / log(10))) }' - "$1"
}

program=$1
reached=(0 0 0)
for file in "$folder"/*.dat; do
  printf '%-14s' "${file##*/}"
  for start in 1 2; do
    found=$(digits "$file" "$start")
    printf '%4d' "$found"
    ((found < 6)) || ((++reached[start]))
  done
  echo
done
echo "6 digits or more: ${reached[1]} from the first start, ${reached[2]} from the second"
((reached[1] >= 25 && reached[2] == 27))
