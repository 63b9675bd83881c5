# Debian's Catch2 v2 has a prebuilt main that its .pc file does not mention.
catch2_dep = cpp.find_library('Catch2WithMain', has_headers: 'catch2/catch.hpp', required: false)
if not catch2_dep.found()
  catch2_dep = dependency(
    'catch2-with-main',
    include_type: 'system',
    default_options: ['tests=false'],
  )
endif

header_only_test_dep = declare_dependency(
  # Tests compile a third faster at -O1 than at -O2, and run about as fast.
  compile_args: [
    get_option('optimization') == '2' ? ['-O1'] : [],
    get_option('b_sanitize') != 'none' ? ['-DPLEACH_TEST_SANITIZED'] : [],
  ],
  include_directories: '.',
  dependencies: [pleach_dep, catch2_dep, dependency('threads')],
)

test_dep = declare_dependency(
  compile_args: compiled_args,
  link_with: compiled_core,
  dependencies: header_only_test_dep,
)

# Only `./dev fuzz` builds these, with clang++.
fuzz_target = {'build_by_default': false, 'link_args': '-fsanitize=fuzzer'}

test_header = meson.current_source_dir() / 'precompiled' / 'tests.hpp'

test_env = {'PLEACH_SHARED': meson.project_source_root() / '..' / 'shared'}
add_test_setup('quick', env: test_env, exclude_suites: 'long', is_default: not is_subproject)
add_test_setup('long', env: test_env)

subdir('reflect')
subdir('node')
subdir('collections')
subdir('structure')
subdir('inspect')
subdir('syntax')
subdir('query')
subdir('rewrite')
subdir('egraph')
subdir('scalar')
if pleach_persist_dep.found()
  subdir('persist')
  subdir('results')
endif
if pleach_tensor_dep.found()
  subdir('tensor')
endif
if pleach_onnx_dep.found()
  subdir('onnx')
endif
if pleach_cli_dep.found()
  subdir('cli')
endif

subdir('debugger')
subdir('flags')
subdir('project')
subdir('packaging')
subdir('portable')
subdir('released')
