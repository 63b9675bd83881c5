# A library that is off leaves its dependency not found.
pleach_compiled_dep = dependency('', required: false)
pleach_scalar_dep = dependency('', required: false)
pleach_persist_dep = dependency('', required: false)
pleach_tensor_dep = dependency('', required: false)
pleach_onnx_dep = dependency('', required: false)
pleach_cli_dep = dependency('', required: false)

# For the headers under src/, which are not installed.
private_include = include_directories('.')

precompiled_header = meson.current_source_dir() / 'precompiled' / 'common.hpp'

# Compilers give a template's lambda one symbol but lay it out differently. So a shared library must
# call its own copy of the template, and not that of a program which another compiler built.
own_functions = cpp.get_supported_link_arguments('-Wl,-Bsymbolic-functions')

# Releases keep programs' source working, but not the layout of types, so no two share a soname.
soversion = meson.project_version()

# An installed library finds the others beside it.
own_folder = host_machine.system() == 'darwin' ? '@loader_path' : '$ORIGIN'

subdir('compiled')
subdir('scalar')
subdir('persist')
subdir('tensor')
subdir('onnx')
subdir('cli')
