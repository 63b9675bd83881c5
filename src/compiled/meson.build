# The part of the core that depends on no type of the user's. See docs/compiling.md.
# Pleach's other libraries take this through `cpp_args`: from a dependency it would reach their users.
compiled_args = ['-DPLEACH_COMPILED']

# Its objects are made once, for pleach-compiled, pleach-persist and the tests.
compiled_core = static_library(
  'core',
  'detail.cpp',
  'egraph.cpp',
  'inspect.cpp',
  'node.cpp',
  'query.cpp',
  'reflect.cpp',
  'rewrite.cpp',
  'scalar.cpp',
  'structure.cpp',
  'syntax.cpp',
  # Without this, g++ would inline none of these functions into another.
  cpp_args: [compiled_args, cpp.get_supported_arguments('-fno-semantic-interposition')],
  dependencies: pleach_dep,
  pic: true,
  build_by_default: false,
)
compiled_objects = compiled_core.extract_all_objects(recursive: false)

if not get_option('compiled').allowed()
  subdir_done()
endif

pleach_compiled = library(
  'pleach-compiled',
  objects: compiled_objects,
  dependencies: dependency('threads'),
  link_args: own_functions,
  soversion: soversion,
  build_by_default: not is_subproject,
  install: not is_subproject,
)

pleach_compiled_dep = declare_dependency(
  compile_args: compiled_args,
  link_with: pleach_compiled,
  dependencies: pleach_dep,
)
meson.override_dependency('pleach-compiled', pleach_compiled_dep)
if not is_subproject
  pkg.generate(
    pleach_compiled,
    requires: 'pleach',
    extra_cflags: compiled_args,
    description: 'The core of Pleach, with what depends on no user type compiled once',
  )
endif
