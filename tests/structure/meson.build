structure_tests = executable(
  'structure-tests',
  'examples.cpp',
  'kernel_ir.cpp',
  'names.cpp',
  'random.cpp',
  'scale.cpp',
  'strip.cpp',
  'tangled.cpp',
  cpp_pch: test_header,
  include_directories: '../../examples',
  dependencies: test_dep,
)
test('structure', structure_tests, suite: 'core', timeout: 180)
test('structure, long', structure_tests, args: '[.long]', suite: 'long', timeout: 1200)

structure_threads = executable('structure-threads', 'threads.cpp', dependencies: test_dep)
test('structure, threads', structure_threads, suite: 'threads', timeout: 120)
