query_libraries = []
foreach name, arguments : {'first': [], 'second': ['-DSECOND_LIBRARY']}
  query_libraries += shared_library(
    'query_' + name,
    'library.cpp',
    cpp_args: arguments,
    dependencies: pleach_dep,
    gnu_symbol_visibility: 'inlineshidden',
  )
endforeach

# Programs of one file take their objects from here, and so share a precompiled header.
query_objects = static_library(
  'query_objects',
  'allocation.cpp',
  'invariants.cpp',
  'parallel.cpp',
  'threads.cpp',
  cpp_pch: test_header,
  dependencies: test_dep,
  build_by_default: false,
)
invariants = query_objects.extract_objects('invariants.cpp')

query_tests = executable(
  'query_tests',
  'budget.cpp',
  'cycle_model.cpp',
  'cycles.cpp',
  'edits.cpp',
  'failures.cpp',
  'libraries.cpp',
  'long_lived.cpp',
  'model.cpp',
  'pages.cpp',
  'scenarios.cpp',
  'services.cpp',
  'subscription_model.cpp',
  'subscriptions.cpp',
  'types.cpp',
  objects: invariants,
  cpp_pch: test_header,
  dependencies: test_dep,
  link_with: query_libraries,
)
test('query', query_tests, suite: 'core', timeout: 180)
test('query, long', query_tests, args: '[.long]', suite: 'long', timeout: 1200)

foreach name, suite : {'allocation': 'core', 'threads': 'threads', 'parallel': 'threads'}
  objects = [query_objects.extract_objects(name + '.cpp'), invariants]
  test(
    'query, ' + name,
    executable('query_' + name, objects: objects, dependencies: test_dep),
    suite: suite,
    timeout: 120,
  )
endforeach

# It turns a warning off before it includes Pleach, so it can have no precompiled header.
views = executable('query_views', 'views.cpp', objects: invariants, dependencies: test_dep)
test('query, views', views, suite: 'core', timeout: 120)

# It is header-only, to have the engine yield at each lock and claim.
schedules = executable(
  'query_schedules',
  'parallel_model.cpp',
  objects: invariants,
  link_with: compiled_core,
  dependencies: header_only_test_dep,
)
test('query, schedules', schedules, suite: 'threads', timeout: 120)
test('query, schedules, long', schedules, args: '[.long]', suite: 'long', timeout: 1200)

stack_switches = {'ucontext': '-DPLEACH_DETAIL_UCONTEXT'}
if host_machine.cpu_family() == 'x86_64'
  stack_switches += {'intel': '-masm=intel'}
endif
foreach name, flag : stack_switches
  test(
    'query, ' + name,
    executable('query_' + name, 'stacks.cpp', cpp_args: flag, dependencies: header_only_test_dep),
    suite: 'core',
    timeout: 120,
  )
endforeach
