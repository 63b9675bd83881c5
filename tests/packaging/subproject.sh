#!/usr/bin/env bash
# A meson project fetches Pleach from a git URL, and builds only what it links. With --build,
# the compiled libraries are built and run too, which takes minutes.
# shellcheck source=tests/packaging/common.sh
source "$(dirname "$0")/common.sh"

snapshot
mkdir consumer/subprojects
cat >consumer/subprojects/pleach.wrap <<WRAP
[wrap-git]
url = file://$scratch/pleach
revision = HEAD

[provide]
dependency_names = pleach, pleach-compiled, pleach-scalar, pleach-persist, pleach-tensor, pleach-onnx
WRAP

meson setup build consumer --force-fallback-for=pleach
meson compile -C build
build/consumer

[[ $(find build -name '*.o') == build/consumer.p/main.cpp.o ]] || fail "Pleach compiled something"
[[ $(meson introspect build --tests) == '[]' ]] || fail "Pleach added tests"
[[ $(meson introspect build --installed) == '{}' ]] || fail "Pleach installs files"

sed -i "s/dependency('pleach')/dependency('pleach-compiled')/" consumer/meson.build
meson setup --reconfigure build consumer
steps=$(ninja -C build -t commands consumer)
[[ $steps == *libpleach-compiled.so* && $steps != *libpleach-persist* ]] ||
  fail "pleach-compiled is not built, or not alone"
require_define
if [[ ${1-} == --build ]]; then
  meson compile -C build
  build/consumer
fi

cp "$source_root/examples/formulas/main.cpp" consumer/main.cpp
sed -i "s/dependency('pleach-compiled')/dependency('pleach-scalar')/" consumer/meson.build
meson setup --reconfigure build consumer
[[ $(ninja -C build -t commands consumer) == *libpleach-scalar.so* ]] || fail "the kernels are not built"
if [[ ${1-} == --build ]]; then
  meson compile -C build
  build/consumer
fi
cp "$source_root/examples/opening/main.cpp" consumer/main.cpp

# The snippets of the manual, in one project.
[[ ${PLEACH_HAS_TENSOR-} ]] || exit 0
awk '/^```/ { inside = $0 == "```meson"; next } inside' "$source_root/docs/install.md" >consumer/meson.build
cp "$source_root/examples/tensor/main.cpp" consumer/network.cpp
meson setup both consumer --force-fallback-for=pleach -Ddebug=false
steps=$(ninja -C both -n)
[[ $steps == *libpleach-tensor.so* ]] || fail "the tensor library is not built"
version=$(sed -n "s/^  version: '\(.*\)',$/\1/p" pleach/meson.build)
grep -qE -- "-soname,libpleach-tensor.so.$version( |$)" both/build.ninja ||
  fail "the soname lacks the release's whole version"
[[ $steps != *libpleach-onnx* ]] || fail "a library that nothing links is built"
if [[ ${1-} == --build ]]; then
  meson compile -C both
  both/app
  both/network
fi
