onnx_tests = executable(
  'onnx-tests',
  'hostile.cpp',
  'reader.cpp',
  dependencies: [test_dep, pleach_onnx_dep, onnx_proto_dep],
)
test('onnx', onnx_tests, suite: 'onnx', timeout: 120)

executable(
  'fuzz-model',
  'fuzz.cpp',
  include_directories: '..',
  dependencies: [pleach_onnx_dep, onnx_proto_dep],
  kwargs: fuzz_target,
)
