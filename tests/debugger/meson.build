if find_program('gdb', required: tests_option).found() and not is_subproject
  debugged = executable(
    'debugged',
    'program.cpp',
    dependencies: pleach_dep,
    override_options: ['optimization=0', 'debug=true'],
  )
  test('gdb shows a handle as its node', find_program('gdb.sh'), args: debugged, suite: 'debugger', timeout: 120)
endif
