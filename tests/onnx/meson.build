onnx_tests = executable(
  'onnx-tests',
  'diff.cpp',
  'reader.cpp',
  dependencies: [test_dep, pleach_onnx_dep, onnx_proto_dep],
)
test('onnx', onnx_tests, suite: 'onnx', timeout: 120)
