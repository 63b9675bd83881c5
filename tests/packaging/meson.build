# Each way to use Pleach, tried from a temporary folder. All of them take Boost and range-v3 from
# the compiler's own search path.
git = find_program('git', required: tests_option)
cmake = find_program('cmake', required: tests_option)

if header_deps.length() == 0 and git.found() and cmake.found()
  tools = {'CXX': ' '.join(cpp.cmd_array()), 'PLEACH_HAS_TENSOR': pleach_tensor_dep.found() ? 'yes' : ''}
  test('an include path is enough', find_program('include_path.sh'), env: tools, suite: 'packaging', timeout: 300)
  # These try the build files rather than the compiler, so `./dev clang` leaves them out.
  foreach name, script : {
    'a subproject builds only what is linked, and installs nothing': 'subproject.sh',
    'CMake takes the core by FetchContent and add_subdirectory': 'cmake.sh',
    'an installed archive is found by pkg-config and CMake': 'install.sh',
  }
    test(
      name,
      find_program(script),
      env: tools,
      suite: ['packaging', 'build-systems'],
      timeout: 300,
    )
  endforeach
  foreach name, script : {
    'a subproject builds the compiled libraries': 'subproject.sh',
    'CMake builds the compiled core': 'cmake.sh',
  }
    test(name, find_program(script), args: '--build', env: tools, suite: 'long', timeout: 1800)
  endforeach
endif

# A sanitized library cannot be linked into a reader's plain program.
plain = get_option('b_sanitize') == 'none'
if header_deps.length() == 0 and plain and not is_subproject
  installed = []
  foreach target : ['pleach_compiled', 'pleach_persist', 'pleach_tensor', 'pleach_onnx', 'pleach_exe']
    installed += get_variable(target, [])
  endforeach
  prefix = get_option('prefix')
  against_installed = {
    'args': [meson.project_build_root(), prefix, prefix / get_option('libdir')],
    'depends': installed,
    'env': {'CXX': ' '.join(cpp.cmd_array())},
    'suite': 'packaging',
    'timeout': 300,
  }
  if pleach_persist_dep.found()
    test('the tutorial works as typed, against an installed copy', find_program('tutorial.sh'), kwargs: against_installed)
  endif
  if pleach_compiled_dep.found() and cmake.found()
    test('an installed pleach-compiled links, also beside header-only files', find_program('compiled.sh'), kwargs: against_installed)
  endif
endif
