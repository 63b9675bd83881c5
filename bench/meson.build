# Debian keeps MLIR beside LLVM, and gives neither a .pc file.
llvm_dep = dependency('llvm', modules: ['support'], version: ['>=14', '<15'], include_type: 'system')
mlir_dep = cpp.find_library('MLIRSupport', dirs: llvm_dep.get_variable(configtool: 'libdir'))

subdir('peers')

executable(
  'pleach-bench',
  'cache.cpp',
  'harness.cpp',
  'inference.cpp',
  'intern.cpp',
  'kernels.cpp',
  'language.cpp',
  'models.cpp',
  'program.cpp',
  'rewrite.cpp',
  'saving.cpp',
  'structure.cpp',
  'sum_tree.cpp',
  include_directories: '../examples',
  link_depends: onnxruntime_peer,
  dependencies: [
    pleach_onnx_dep,
    dependency('benchmark'),
    dependency('threads'),
    crypto_dep,
    llvm_dep,
    mlir_dep,
    onnx_proto_dep,
    onnxruntime_peer_dep,
    sqlite_dep,
  ],
)
