# Debian keeps MLIR beside LLVM, and gives neither a .pc file.
mlir_dep = dependency('llvm', modules: ['support'], version: ['>=14', '<15'], include_type: 'system', required: false)
if mlir_dep.found()
  mlir_library = cpp.find_library('MLIRSupport', dirs: mlir_dep.get_variable(configtool: 'libdir'), required: false)
  mlir_dep = declare_dependency(
    compile_args: mlir_library.found() ? ['-DPLEACH_BENCH_MLIR'] : [],
    dependencies: [mlir_dep, mlir_library],
  )
endif

subdir('peers')

executable(
  'pleach-bench',
  'break_even.cpp',
  'cache.cpp',
  'collections.cpp',
  'compile.cpp',
  'formulas.cpp',
  'harness.cpp',
  'inference.cpp',
  'intern.cpp',
  'kernels.cpp',
  'language.cpp',
  'liveness.cpp',
  'long_lived.cpp',
  'models.cpp',
  'modules.cpp',
  'parallel.cpp',
  'program.cpp',
  'results.cpp',
  'rewrite.cpp',
  'saturation.cpp',
  'saving.cpp',
  'scoped.cpp',
  'structure.cpp',
  'subscriptions.cpp',
  'sum_tree.cpp',
  'text.cpp',
  cpp_args: [
    '-DPLEACH_SOURCE_ROOT="@0@"'.format(meson.project_source_root()),
    '-DPLEACH_BENCH_FOLDER="@0@"'.format(meson.current_build_dir()),
  ],
  cpp_pch: precompiled_header,
  include_directories: ['../examples', '../tests'],
  link_depends: onnxruntime_peer,
  dependencies: [
    pleach_onnx_dep,
    pleach_scalar_dep,
    dependency('benchmark'),
    dependency('threads'),
    crypto_dep,
    egglog_peer_dep,
    formulas_peer_dep,
    mlir_dep,
    onnx_proto_dep,
    onnxruntime_peer_dep,
    sqlite_dep,
  ],
)
