rewrite_tests = executable(
  'rewrite-tests',
  'patterns.cpp',
  'pipeline.cpp',
  'rewrite.cpp',
  cpp_pch: test_header,
  dependencies: test_dep,
)
test('rewrite', rewrite_tests, suite: 'core', timeout: 180)
