# A library that is off leaves its dependency not found.
pleach_persist_dep = dependency('', required: false)
pleach_tensor_dep = dependency('', required: false)
pleach_onnx_dep = dependency('', required: false)
pleach_cli_dep = dependency('', required: false)

# For the headers under src/, which are not installed.
private_include = include_directories('.')

precompiled_header = meson.current_source_dir() / 'precompiled' / 'common.hpp'

subdir('persist')
subdir('tensor')
subdir('onnx')
subdir('cli')
