egraph_tests = executable(
  'egraph-tests',
  'classes.cpp',
  'saturation.cpp',
  cpp_pch: test_header,
  dependencies: test_dep,
)
test('egraph', egraph_tests, suite: 'core', timeout: 180)
