result_tests = executable(
  'result-tests',
  'faults.cpp',
  'fuzz.cpp',
  'results.cpp',
  'values.cpp',
  cpp_args: has_redis_server ? redis_args : [],
  objects: invariants,
  cpp_pch: test_header,
  dependencies: [test_dep, pleach_persist_dep, crypto_dep],
)
test('stored results', result_tests, workdir: meson.current_source_dir(), suite: 'core', timeout: 180)

executable(
  'fuzz-results',
  objects: result_tests.extract_objects('fuzz.cpp'),
  dependencies: [pleach_persist_dep, crypto_dep],
  kwargs: fuzz_target,
)

restarts = executable(
  'result-models',
  'cycle_model.cpp',
  'model.cpp',
  objects: invariants,
  dependencies: [test_dep, pleach_persist_dep],
)
test('restarts', restarts, args: ['~[threads]~[.]'], suite: 'core', timeout: 180)
test('restarts, threads', restarts, args: '[threads]', suite: 'threads', timeout: 180)
test('restarts, long', restarts, args: '[.long]', suite: 'long', timeout: 1800)
