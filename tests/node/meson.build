node_libraries = []
foreach name : ['first', 'second']
  node_libraries += shared_library(
    'node-' + name,
    'library.cpp',
    cpp_args: '-DLIBRARY=' + name + '_library',
    gnu_symbol_visibility: 'inlineshidden',
    dependencies: pleach_dep,
  )
endforeach

node_tests = executable(
  'node-tests',
  'extern.cpp',
  'extern_types.cpp',
  'factory.cpp',
  'libraries.cpp',
  'random.cpp',
  'reading.cpp',
  'scale.cpp',
  cpp_pch: test_header,
  link_with: node_libraries,
  dependencies: test_dep,
)
test('node', node_tests, suite: 'core', timeout: 120)
test('node, long', node_tests, args: '[.long]', suite: 'long', timeout: 600)

node_failures = executable('node-failures', 'failures.cpp', dependencies: test_dep)
test('node, failures', node_failures, suite: 'core')

node_threads = executable('node-threads', 'threads.cpp', dependencies: test_dep)
test('node, threads', node_threads, suite: ['core', 'threads'], timeout: 120)
