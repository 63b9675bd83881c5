scalar_tests = executable(
  'scalar_tests',
  'cells.cpp',
  'fuzz.cpp',
  'gradient.cpp',
  pleach_scalar_dep.found() ? 'kernel.cpp' : [],
  'optimize.cpp',
  'parse.cpp',
  'scalar.cpp',
  cpp_pch: test_header,
  include_directories: private_include,
  dependencies: [test_dep, pleach_scalar_dep],
)
test('scalar', scalar_tests, suite: 'core', timeout: 120)

executable(
  'fuzz-formula',
  objects: scalar_tests.extract_objects('fuzz.cpp'),
  link_with: compiled_core,
  dependencies: dependency('threads'),
  kwargs: fuzz_target,
)
