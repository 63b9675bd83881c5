# Checks of the project as a whole: its headers, its layers, its compile errors and its docs.

# One source file for each public header. Linking them together finds a missing `inline` too.
unbuilt_layers = []
foreach layer, dep : {'persist': pleach_persist_dep, 'tensor': pleach_tensor_dep, 'onnx': pleach_onnx_dep}
  if not dep.found()
    unbuilt_layers += ['!', '-path', '*/pleach/' + layer + '[./]*']
  endif
endforeach
include_root = meson.project_source_root() / 'include'
public_headers = run_command(
  ['find', include_root, '-name', '*.hpp', '!', '-path', '*/detail/*', unbuilt_layers],
  check: true,
).stdout().strip().split('\n')

header_sources = []
foreach path : public_headers
  # Reading a header makes an edit to it rerun this search, which then finds its new neighbours.
  import('fs').read(path)
  header = path.replace(include_root + '/', '')
  header_sources += configure_file(
    input: 'header.cpp.in',
    output: header.underscorify() + '.cpp',
    configuration: {'header': header},
  )
endforeach

# CI uses both compilers, and so tries both modes.
headers_alone = static_library(
  'headers-alone',
  header_sources,
  cpp_args: cpp.get_id() == 'clang' ? [] : compiled_args,
  cpp_pch: '../precompiled/system.hpp',
  dependencies: pleach_dep,
  override_options: ['optimization=0'],
)
headers_exe = executable(
  'headers',
  'headers_main.cpp',
  link_whole: headers_alone,
  link_with: compiled_core,
  dependencies: [pleach_dep, pleach_scalar_dep, pleach_persist_dep, pleach_tensor_dep, pleach_onnx_dep],
  override_options: ['optimization=0'],
)
test('each public header compiles alone', headers_exe, suite: 'project')

# That has other libraries' headers precompiled, and so would not notice one that is not included.
headers_bare = static_library(
  'headers-bare',
  header_sources,
  cpp_args: compiled_args,
  dependencies: pleach_dep,
  override_options: ['optimization=0'],
  build_by_default: false,
)
test(
  'each public header includes all that it uses',
  find_program('sh'),
  args: ['-c', 'ninja "$0"', headers_bare.full_path().replace(meson.global_build_root() + '/', '')],
  workdir: meson.global_build_root(),
  suite: 'long',
  is_parallel: false,
  timeout: 1200,
)

test(
  'misuse fails to compile with a short message',
  find_program('rejects.sh'),
  args: [meson.project_source_root(), headers_exe],
  workdir: meson.global_build_root(),
  suite: 'project',
  priority: 1,
  timeout: 600,
)

test(
  'doubtful use gets a warning, and no other does',
  find_program('warnings.sh'),
  args: [meson.project_source_root(), headers_exe],
  workdir: meson.global_build_root(),
  suite: 'project',
  timeout: 180,
)

test(
  'the docs quote the examples',
  find_program('quotes.sh'),
  workdir: meson.project_source_root(),
  suite: 'project',
)

test(
  'each layer includes only those above it',
  find_program('layers.sh'),
  workdir: meson.project_source_root(),
  suite: 'project',
)

if cpp.get_id() == 'gcc'
  test(
    'what a file does not use generates no code',
    find_program('unused.sh'),
    args: [meson.project_source_root(), headers_exe],
    workdir: meson.global_build_root(),
    suite: 'project',
    timeout: 180,
  )
endif
