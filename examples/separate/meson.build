separate = executable(
  'separate',
  'fold.cpp',
  'language.cpp',
  'main.cpp',
  cpp_args: users_warnings,
  cpp_pch: 'pch/common.hpp',
  dependencies: pleach_dep,
  override_options: ['optimization=0'],
)
test('example separate', separate, suite: 'examples')
