examples = {
  'opening': pleach_dep,
  'demo': pleach_dep,
  'reflection': pleach_dep,
  'nodes': pleach_dep,
  'collections': pleach_dep,
  'structure': pleach_dep,
  'scopes': pleach_dep,
  'kernel_ir': pleach_dep,
  'language': declare_dependency(dependencies: [pleach_dep, dependency('threads')]),
  'liveness': pleach_dep,
  'ranges': pleach_dep,
  'inspect': pleach_dep,
  'text': pleach_dep,
  'queries': pleach_dep,
  'rewriting': pleach_dep,
  'optimiser': pleach_dep,
  'saturation': pleach_dep,
  'scalar': pleach_dep,
  'formulas': pleach_scalar_dep,
  'pricing': pleach_dep,
  'saving': pleach_persist_dep,
  'caching': pleach_persist_dep,
  'store': pleach_persist_dep,
  'results': pleach_persist_dep,
  'network': pleach_tensor_dep,
  'tensor': pleach_tensor_dep,
  'compiler': pleach_tensor_dep,
}

# Pleach's headers must not trip these in users' builds.
users_warnings = cpp.get_id() == 'clang' ? ['-Wshadow'] : []

# Every example is header-only under clang++. Under g++ these are, and the rest link the compiled
# core, which nearly halves their time.
always_header_only = ['opening', 'demo', 'structure', 'queries', 'rewriting', 'caching']

foreach name, dep : examples
  if dep.found()
    header_only = cpp.get_id() != 'gcc' or name in always_header_only
    example = executable(
      name,
      name / 'main.cpp',
      cpp_args: users_warnings,
      dependencies: [dep, header_only ? [] : pleach_compiled_dep],
      override_options: ['optimization=0'],  # Optimising them takes far longer than running them.
    )
    test('example ' + name, example, suite: 'examples')
  endif
endforeach

subdir('separate')

spreadsheet = executable(
  'spreadsheet',
  'spreadsheet/main.cpp',
  dependencies: [pleach_dep, pleach_compiled_dep],
  override_options: ['optimization=0'],
)
test('example spreadsheet', find_program('spreadsheet/check.sh'), args: spreadsheet, suite: 'examples')

eigen_dep = dependency('eigen3', version: '>=3.4', include_type: 'system', required: false)
if pleach_scalar_dep.found() and eigen_dep.found()
  fit = executable(
    'fit',
    'fit/main.cpp',
    dependencies: [pleach_scalar_dep, pleach_compiled_dep, eigen_dep],
    override_options: ['optimization=0'],
  )
  test('example fit', find_program('fit/check.sh'), args: fit, suite: 'examples')
  test('example fit, NIST', find_program('fit/nist.sh'), args: fit, suite: 'examples', timeout: 180)
endif

if pleach_onnx_dep.found()
  onnx_example = executable(
    'onnx',
    'onnx/main.cpp',
    dependencies: [pleach_onnx_dep, pleach_compiled_dep],
    override_options: ['optimization=0'],
  )
  test('example onnx', find_program('onnx/check.sh'), args: onnx_example, suite: 'examples')
endif

if pleach_persist_dep.found()
  tutorial = executable(
    'calc',
    'tutorial/main.cpp',
    dependencies: pleach_persist_dep,
    override_options: ['optimization=0'],
  )
  test('example tutorial', find_program('tutorial/check.sh'), args: tutorial, suite: 'examples')

  checker = executable(
    'language-check',
    'language/check.cpp',
    dependencies: [pleach_persist_dep, pleach_compiled_dep, dependency('threads')],
    override_options: ['optimization=0'],
  )
  test('example language-check', find_program('language/check.sh'), args: checker, suite: 'examples')
endif
