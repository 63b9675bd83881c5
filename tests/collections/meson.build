collection_tests = executable(
  'collection-tests',
  'containers.cpp',
  pleach_persist_dep.found() ? ['edits.cpp', 'fields.cpp'] : [],
  'incremental.cpp',
  'queries.cpp',
  cpp_pch: test_header,
  dependencies: [test_dep, pleach_persist_dep],
)
test('collections', collection_tests, suite: 'core', timeout: 180)
if pleach_persist_dep.found()
  test('collections, threads', collection_tests, args: '[threads]', suite: 'threads', timeout: 180)
endif
test('collections, long', collection_tests, args: '[.long]', suite: 'long', timeout: 1200)
