if not get_option('scalar').allowed()
  subdir_done()
endif

# Each operation must round as it does alone.
loop_args = ['-fno-fast-math', '-ffp-contract=off', '-fno-math-errno', '-fno-trapping-math']
instruction_sets = {'baseline': []}
if host_machine.cpu_family() == 'x86_64'
  instruction_sets += {'avx2': ['-mavx2', '-mfma'], 'avx512': ['-mavx512f', '-mavx512dq']}
endif

# glibc has had all these functions for x86-64 since 2.35.
mvec_dep = cpp.find_library('mvec', required: false)
if cpp.has_function('_ZGVbN2v_erfc', dependencies: mvec_dep)
  loop_args += '-DPLEACH_HAS_LIBMVEC'
endif

loop_libraries = []
foreach name, flags : instruction_sets
  loop_libraries += static_library(
    'loops-' + name,
    'loops.cpp',
    cpp_args: [loop_args, flags, '-DPLEACH_LOOPS=@0@_loops'.format(name)],
    dependencies: pleach_dep,
    pic: true,
    build_by_default: false,
  )
endforeach

pleach_scalar = library(
  'pleach-scalar',
  'compile.cpp',
  'run.cpp',
  link_whole: loop_libraries,
  cpp_args: '-fno-fast-math',
  link_args: own_functions,
  dependencies: [pleach_dep, mvec_dep],
  soversion: soversion,
  build_by_default: not is_subproject,
  install: not is_subproject,
)

pleach_scalar_dep = declare_dependency(link_with: pleach_scalar, dependencies: pleach_dep)
meson.override_dependency('pleach-scalar', pleach_scalar_dep)
if not is_subproject
  pkg.generate(pleach_scalar, requires: 'pleach', description: 'Kernels for the scalar DSL of Pleach')
endif
