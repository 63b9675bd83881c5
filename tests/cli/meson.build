cli_tests = executable(
  'cli-tests',
  'command.cpp',
  'running.cpp',
  '../../src/cli/progress.cpp',
  include_directories: private_include,
  cpp_args: has_redis_server ? ['-DPLEACH_TEST_REDIS'] : [],
  dependencies: [test_dep, pleach_tensor_dep, onnx_proto_dep, cpp.find_library('onnx')],
)

# Those with a tag need data from outside the checkout, and report a skip without it.
foreach name, args : {
  'cli': [],
  'cli mnist8': ['[mnist8]'],
  'cli, every case of ONNX': ['[every case]'],
  'cli conformance': ['[conformance]'],
  'cli models': ['[models]'],
}
  test(
    name,
    cli_tests,
    args: args,
    env: {'PLEACH_COMMAND': pleach_exe.full_path()},
    depends: pleach_exe,
    suite: 'cli',
    timeout: 120,
  )
endforeach
