project(
  'pleach',
  'cpp',
  version: '0.2.0',
  meson_version: '>=1.0.0',
  default_options: ['cpp_std=c++20', 'warning_level=3', 'optimization=2', 'debug=false'],
)

cpp = meson.get_compiler('cpp')
add_project_arguments(cpp.get_supported_arguments('-fpch-instantiate-templates'), language: 'cpp')
pkg = import('pkgconfig')

# A subproject builds only what its parent links, and installs nothing. It is set up once, by the
# first dependency() that names it, so it offers every library that it can.
is_subproject = meson.is_subproject()
# A library that is asked for brings those that it needs.
cli_option = get_option('cli').disable_auto_if(is_subproject)
onnx_option = cli_option.enabled() ? cli_option : get_option('onnx')
tensor_option = onnx_option.enabled() ? onnx_option : get_option('tensor')
persist_option = tensor_option.enabled() ? tensor_option : get_option('persist')
tests_option = get_option('tests').disable_auto_if(is_subproject)
examples_option = get_option('examples').disable_auto_if(is_subproject)
bench_option = get_option('bench').disable_auto_if(is_subproject)

# The compiler is asked first because dependency() misses headers that are there: Debian's
# range-v3 has no .pc file, and recent meson rejects a Boost that has no libraries.
header_deps = []
if not cpp.has_header('boost/hana.hpp')
  header_deps += dependency('boost', version: '>=1.74', include_type: 'system')
endif
if not cpp.has_header('range/v3/version.hpp')
  header_deps += dependency('range-v3', version: '>=0.12', include_type: 'system')
endif

pleach_dep = declare_dependency(include_directories: 'include', dependencies: header_deps)
meson.override_dependency('pleach', pleach_dep)

if not is_subproject
  install_subdir('include/pleach', install_dir: get_option('includedir'))
  pkg.generate(name: 'pleach', description: 'Shared graphs and incremental queries for C++20')
  install_data('tools/gdb/pleach_printers.py')
endif

subdir('src')
if not is_subproject
  subdir('cmake')
endif

# Declared here, and not under src/, so that it lands at the top of the build folder.
if pleach_cli_dep.found()
  pleach_exe = executable(
    'pleach',
    dependencies: pleach_cli_dep,
    install: not is_subproject,
    install_rpath: get_option('prefix') / get_option('libdir'),
  )
endif

if tests_option.allowed()
  subdir('tests')
endif
if examples_option.allowed()
  subdir('examples')
endif
if bench_option.allowed()
  subdir('bench')
endif
