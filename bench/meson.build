# Debian keeps MLIR beside LLVM, and gives neither a .pc file.
llvm_dep = dependency('llvm', modules: ['support'], version: ['>=14', '<15'], include_type: 'system')
mlir_dep = cpp.find_library('MLIRSupport', dirs: llvm_dep.get_variable(configtool: 'libdir'))

executable(
  'pleach-bench',
  'break_even.cpp',
  'cache.cpp',
  'harness.cpp',
  'intern.cpp',
  'kernels.cpp',
  'language.cpp',
  'long_lived.cpp',
  'models.cpp',
  'program.cpp',
  'rewrite.cpp',
  'saving.cpp',
  'structure.cpp',
  'sum_tree.cpp',
  cpp_args: '-DPLEACH_BENCH_PEERS="@0@"'.format(meson.current_source_dir() / 'peers'),
  include_directories: '../examples',
  dependencies: [
    pleach_onnx_dep,
    dependency('benchmark'),
    dependency('threads'),
    crypto_dep,
    llvm_dep,
    mlir_dep,
    onnx_proto_dep,
    sqlite_dep,
  ],
)
