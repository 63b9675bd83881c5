# Users' compiler flags change no result. These programs are all of one file, since two that were
# built with different flags would share their inline functions.
fast_math = executable(
  'fast-math',
  'fast_math.cpp',
  cpp_args: '-ffast-math',
  link_args: '-ffast-math',
  dependencies: pleach_dep,
)
test('-ffast-math changes no result', fast_math, suite: 'flags')

if pleach_persist_dep.found() and get_option('b_sanitize') == 'none'
  unsigned_char = executable(
    'unsigned-char',
    'unsigned_char.cpp',
    cpp_args: '-funsigned-char',
    dependencies: pleach_persist_dep,
    override_options: ['optimization=0'],
  )
  test('an unsigned char changes no digest', unsigned_char, suite: 'flags')

  test(
    'flags that cannot work fail to build, and say why',
    find_program('refused.sh'),
    args: pleach_persist,
    env: {'CXX': ' '.join(cpp.cmd_array())},
    suite: 'flags',
    timeout: 300,
  )
endif
