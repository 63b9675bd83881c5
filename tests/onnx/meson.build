onnx_tests = executable(
  'onnx-tests',
  'architecture.cpp',
  'bodies.cpp',
  'diff.cpp',
  'diff_layers.cpp',
  'diff_text.cpp',
  'document.cpp',
  'external.cpp',
  'hostile.cpp',
  'models.cpp',
  'optimize.cpp',
  'reader.cpp',
  'show.cpp',
  cpp_pch: 'precompiled/onnx.hpp',
  include_directories: private_include,
  # ONNX's own library has its text parser and its checker.
  dependencies: [test_dep, pleach_onnx_dep, onnx_proto_dep, cpp.find_library('onnx')],
)
test('onnx', onnx_tests, suite: 'onnx', timeout: 120)
test('onnx real models', onnx_tests, args: '[shared]', suite: 'onnx', timeout: 120)
test('onnx over 2 GiB', onnx_tests, args: '[long]', suite: 'long', timeout: 600)

executable(
  'fuzz-model',
  'fuzz.cpp',
  include_directories: '..',
  dependencies: [pleach_onnx_dep, onnx_proto_dep],
  kwargs: fuzz_target,
)

executable(
  'fuzz-tensor',
  'fuzz_tensor.cpp',
  include_directories: '..',
  dependencies: [pleach_onnx_dep, onnx_proto_dep],
  kwargs: fuzz_target,
)
