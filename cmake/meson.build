# The package files are plain templates, so that installing Pleach does not need CMake.
cmake_dir = get_option('prefix') / get_option('datadir') / 'cmake' / 'pleach'

compiled_file = ''
if pleach_compiled_dep.found()
  compiled_file = import('fs').name(pleach_compiled.full_path())
endif

foreach name : ['pleach-config.cmake', 'pleach-config-version.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    configuration: {
      'cmake_dir': cmake_dir,
      'compiled_file': compiled_file,
      'compiled_kind': get_option('default_library') == 'static' ? 'STATIC' : 'SHARED',
      'include_dir': get_option('prefix') / get_option('includedir'),
      'library_dir': get_option('prefix') / get_option('libdir'),
      'version': meson.project_version(),
    },
    install_dir: cmake_dir,
  )
endforeach
