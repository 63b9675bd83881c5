tensor_option = tensor_option.require(pleach_persist_dep.found(), error_message: 'tensor needs persist')
if not tensor_option.allowed()
  subdir_done()
endif
tensor_threads_dep = dependency('threads')

# At -O2, g++ would otherwise leave the kernels' loops scalar.
vectorise_args = cpp.get_supported_arguments('-fvect-cost-model=dynamic')

subdir('operators/layout')
subdir('operators/math')

pleach_tensor = library(
  'pleach-tensor',
  '../support/files.cpp',
  'arena.cpp',
  'definitions.cpp',
  'dsl.cpp',
  'element.cpp',
  'evaluate.cpp',
  'lookahead.cpp',
  'infer.cpp',
  'known_values.cpp',
  'npy.cpp',
  'npy_header.cpp',
  'operator.cpp',
  'operators/broadcast.cpp',
  'operators/loop.cpp',
  'operators/operators.cpp',
  'operators/rules.cpp',
  'operators/shapes.cpp',
  'passes/canonicalize_ops.cpp',
  'passes/fold_constants.cpp',
  'passes/passes.cpp',
  'passes/simplify.cpp',
  'program/buffers.cpp',
  'program/machine.cpp',
  'program/plan.cpp',
  'program/program.cpp',
  'results.cpp',
  'tensor.cpp',
  'type.cpp',
  'widening.cpp',
  layout_sources,
  math_sources,
  cpp_pch: precompiled_header,
  include_directories: private_include,
  link_args: own_functions,
  dependencies: [pleach_persist_dep, tensor_threads_dep],
  cpp_args: [compiled_args, vectorise_args],
  soversion: soversion,
  build_by_default: not is_subproject,
  install: not is_subproject,
  install_rpath: own_folder,
)

pleach_tensor_dep = declare_dependency(link_with: pleach_tensor, dependencies: pleach_persist_dep)
meson.override_dependency('pleach-tensor', pleach_tensor_dep)
if not is_subproject
  pkg.generate(pleach_tensor, requires: pleach_persist, description: 'The tensor DSL of Pleach')
endif
