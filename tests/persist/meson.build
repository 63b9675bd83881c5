has_redis_server = hiredis_dep.found() and find_program('redis-server', required: tests_option).found()

persist_tests = executable(
  'persist-tests',
  'digest.cpp',
  'fuzz.cpp',
  'key.cpp',
  'save.cpp',
  'stores.cpp',
  cpp_args: has_redis_server ? ['-DPLEACH_TEST_REDIS'] : [],
  dependencies: [test_dep, pleach_persist_dep, crypto_dep, sqlite_dep],
)
test('persist', persist_tests, workdir: meson.current_source_dir(), suite: 'core', timeout: 180)

executable(
  'fuzz-load',
  objects: persist_tests.extract_objects('fuzz.cpp'),
  dependencies: [pleach_persist_dep, crypto_dep],
  kwargs: fuzz_target,
)

cache_tests = executable('cache-tests', 'cache.cpp', dependencies: [test_dep, pleach_persist_dep])
test('cache', cache_tests, suite: ['core', 'threads'], timeout: 120)
