#!/usr/bin/env bash
# usage: unused.sh SOURCE_ROOT TARGET, in the build folder
#
# A file that includes the core and uses none of it gets next to no code. And what is heavy is marked
# by the macros of detail/config.hpp, so that PLEACH_COMPILED takes it out of the file. The compiler,
# which must be g++, and its flags are those that build TARGET.
set -euo pipefail

# The files under include/pleach/ that may say `template <class = void>` themselves.
allowed=(detail/config.hpp inspect/verifier.hpp inspect/detail/{graph,infix_writer,unbound}.hpp
  rewrite/detail/{descender,normalizer,rule_walk,compiled/pipeline}.hpp scalar/detail/notation.hpp
  structure/detail/{block_notes,chunk_hashes,fresh_names,hasher,lookup_log,matcher,nesting,pairing,renaming,scopes,substitution,summary,tags}.hpp)

status=0
complain() {
  echo "FAILED: $*"
  status=1
}

while IFS=: read -r file line _; do
  [[ " ${allowed[*]} " == *" ${file#./} "* ]] ||
    complain "include/pleach/${file#./}:$line: use PLEACH_DETAIL_DECLARE, or plain inline code"
done < <(cd "$1/include/pleach" && grep -rnE 'template <(class|typename)( \w+)? = void>' .)

# What follows -MD in a compile command names its own input and outputs.
compile=$(ninja -t commands "$2" | sed -n '/headers_main\.cpp/s/ -MD .*//p')
object=$2.unused.o

# at_most COUNT FLAG...: the functions that an include of the whole core emits.
at_most() {
  local count
  sh -c "$compile"' -O0 "$@"' sh "${@:2}" -c -x c++ - -o "$object" <<<'#include <pleach/pleach.hpp>'
  count=$(nm "$object" | awk '$2 ~ /^[TtW]$/ { ++count } END { print count + 0 }')
  echo "$count functions with ${*:2}"
  ((count <= $1)) || complain "there must be at most $1; see nm -C $PWD/$object"
}

# These are for `pleach::dump`, which a debugger must find.
at_most 100 -UPLEACH_COMPILED
# These are all the inline functions, with what they instantiate.
at_most 6000 -DPLEACH_COMPILED -fkeep-inline-functions

exit "$status"
