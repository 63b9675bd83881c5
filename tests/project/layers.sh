#!/usr/bin/env bash
# usage: layers.sh, in the source root
#
# Each layer under include/pleach/ and src/ includes only those above it. The engine uses only
# `reflect` and `node`, and the DSLs only the public API of other layers.
set -euo pipefail

# `pleach` is <pleach/pleach.hpp>. It, `precompiled` and `support` are no layers, but lie between
# the header-only ones and the compiled ones.
order=(detail reflect node collections structure inspect syntax query rewrite egraph scalar pleach precompiled support
  persist tensor onnx cli)
declare -A rank
for index in "${!order[@]}"; do rank[${order[index]}]=$index; done

# This draws an engine and is no part of one, so it may use `inspect`, and the engine may not use it.
drawing=include/pleach/query/graphviz.hpp

status=0
complain() {
  echo "$1: $2"
  status=1
}

# Sets `layer` to that of a file, or to nothing. src/compiled/LAYER.cpp is of its LAYER.
find_layer() {
  layer=
  if [[ $1 =~ ^(src/compiled)/([a-z_]+)\.cpp$ || $1 =~ ^(include/pleach|src)/([a-z_]+)(/|\.hpp$) ]] &&
    [[ ${rank[${BASH_REMATCH[2]}]-} ]]; then
    layer=${BASH_REMATCH[2]}
  fi
}

# check_include FILE LINE INCLUDED_FILE
check_include() {
  local place=$1:$2 from to
  find_layer "$1" && from=$layer
  find_layer "$3" && to=$layer
  [[ $from && $to ]] || return 0
  if ((${rank[$to]} > ${rank[$from]})); then
    complain "$place" "$from includes $3, of a layer below it"
  elif [[ $1 == include/* && $3 == src/* ]]; then
    complain "$place" "an installed header includes $3, which is not installed"
  elif [[ $from == query && $1 != "$drawing" && ($to != @(detail|reflect|node|query) || $3 == "$drawing") ]]; then
    complain "$place" "the engine includes $3; it may use only reflect and node"
  elif [[ $from == @(scalar|tensor) && $to != "$from" && $3 == */detail/* ]]; then
    complain "$place" "$from includes $3, which is not public"
  fi
}

while IFS= read -r file; do
  find_layer "$file"
  [[ $layer ]] || complain "$file" "it is in no layer; add its folder to $0"
done < <(find include src -name '*.[ch]pp')

checked=0
while IFS=: read -r file line text; do
  [[ $text =~ [\<\"]([^\>\"]+) ]] || continue
  name=${BASH_REMATCH[1]}
  # A header that is in none of these places is another library's.
  for included in "${file%/*}/$name" "include/$name" "src/$name"; do
    [[ -f $included ]] || continue
    [[ $included != *./* ]] || included=$(realpath --relative-to=. "$included")
    check_include "$file" "$line" "$included"
    ((++checked))
    break
  done
done < <(grep -rnE --include='*.[ch]pp' '^\s*#\s*include' include src)
((checked > 0)) || complain "$PWD" "no includes were found"

# A definition that the library leaves out would be missed only by those who link it.
while IFS= read -r file; do
  find_layer "$file"
  grep -qsF "#include <${file#include/}>" "src/compiled/$layer.cpp" ||
    complain "$file" "src/compiled/$layer.cpp does not include it"
done < <(find include -path '*/detail/compiled/*.hpp')

# In a DSL's own namespace, a bare `detail` is the DSL's. Directly in `pleach` it is the core's.
while IFS= read -r file; do
  private='pleach::detail\b|PLEACH_DETAIL_(?!DECLARE\b|DEFINE\b)'
  if grep -qE '^(using )?namespace pleach( \{|;)' "$file"; then private+='|(^|[^:_[:alnum:]])detail\b'; fi
  while IFS=: read -r line _; do
    complain "$file:$line" "a DSL names the core's detail, which is not public"
  done < <(grep -nP "$private" "$file")
done < <(find include/pleach/{scalar,tensor}{,.hpp} src/tensor -name '*.[ch]pp')

exit "$status"
