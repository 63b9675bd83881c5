cli_option = cli_option.require(pleach_onnx_dep.found(), error_message: 'cli needs onnx')
cli11_dep = dependency('CLI11', include_type: 'system', required: cli_option)
if not cli11_dep.found()
  subdir_done()
endif

pleach_cli_dep = declare_dependency(
  sources: files(
    'cache.cpp',
    'check.cpp',
    'compare.cpp',
    'inputs.cpp',
    'main.cpp',
    'models.cpp',
    'progress.cpp',
    'random.cpp',
    'run.cpp',
  ),
  compile_args: [compiled_args, '-DPLEACH_VERSION="@0@"'.format(meson.project_version())],
  include_directories: private_include,
  dependencies: [pleach_onnx_dep, cli11_dep, dependency('threads')],
)
