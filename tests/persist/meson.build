has_redis_server = hiredis_dep.found() and find_program('redis-server', required: tests_option).found()

persist_tests = executable(
  'persist-tests',
  'changes.cpp',
  'digest.cpp',
  'edits.cpp',
  'fuzz.cpp',
  'key.cpp',
  'released.cpp',
  'save.cpp',
  cpp_pch: test_header,
  dependencies: [test_dep, pleach_persist_dep, crypto_dep],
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

store_tests = executable(
  'store-tests',
  'fuzz_cache.cpp',
  'locations.cpp',
  has_redis_server ? ['redis.cpp'] : [],
  'sqlite.cpp',
  'sqlite_file.cpp',
  cpp_args: redis_args,
  cpp_pch: test_header,
  dependencies: [test_dep, pleach_persist_dep, sqlite_dep],
)
test('stores', store_tests, workdir: meson.current_source_dir(), suite: 'core', timeout: 180)
test('stores, two users', store_tests, args: '[.users]', suite: 'core', timeout: 120)

executable(
  'fuzz-cache',
  objects: store_tests.extract_objects('fuzz_cache.cpp'),
  dependencies: pleach_persist_dep,
  kwargs: fuzz_target,
)
