syntax_tests = executable(
  'syntax-tests',
  'fuzz.cpp',
  'reading.cpp',
  'writing.cpp',
  cpp_pch: test_header,
  dependencies: test_dep,
)
test('syntax', syntax_tests, workdir: meson.current_source_dir(), suite: 'core', timeout: 120)
test('syntax, long', syntax_tests, args: '[.long]', suite: 'long', timeout: 600)

executable(
  'fuzz-text',
  objects: syntax_tests.extract_objects('fuzz.cpp'),
  link_with: compiled_core,
  dependencies: dependency('threads'),
  kwargs: fuzz_target,
)
