reflect_tests = executable(
  'reflect-tests',
  'fields.cpp',
  'leaves.cpp',
  'text.cpp',
  'values.cpp',
  dependencies: test_dep,
)
test('reflect', reflect_tests, suite: 'core')
