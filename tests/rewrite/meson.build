rewrite_tests = executable(
  'rewrite-tests',
  '../../examples/optimiser/tests.cpp',
  'patterns.cpp',
  'pipeline.cpp',
  'rewrite.cpp',
  'scoped.cpp',
  cpp_pch: test_header,
  dependencies: test_dep,
)
test('rewrite', rewrite_tests, suite: 'core', timeout: 180)
test('rewrite, long', rewrite_tests, args: '[.long]', suite: 'long', timeout: 1200)
