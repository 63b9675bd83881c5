tensor_tests = executable(
  'tensor-tests',
  'elements.cpp',
  'evaluate.cpp',
  'fuzz.cpp',
  'infer.cpp',
  'layout.cpp',
  'math.cpp',
  'operators.cpp',
  'passes.cpp',
  'program.cpp',
  'values.cpp',
  cpp_pch: test_header,
  include_directories: private_include,
  dependencies: [test_dep, pleach_tensor_dep],
)
test('tensor', tensor_tests, workdir: meson.current_source_dir(), suite: 'tensor', timeout: 120)

executable('fuzz-operators', 'fuzz.cpp', dependencies: pleach_tensor_dep, kwargs: fuzz_target)

executable(
  'fuzz-npy',
  'fuzz_npy.cpp',
  include_directories: '..',
  dependencies: pleach_tensor_dep,
  kwargs: fuzz_target,
)

executable(
  'fuzz-program',
  'fuzz_program.cpp',
  include_directories: private_include,
  dependencies: [pleach_tensor_dep, crypto_dep],
  kwargs: fuzz_target,
)
