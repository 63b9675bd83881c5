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

invariants_dep = declare_dependency(
  link_with: static_library('query_invariants', 'invariants.cpp', dependencies: test_dep),
)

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
  'scenarios.cpp',
  'services.cpp',
  'subscription_model.cpp',
  'subscriptions.cpp',
  'types.cpp',
  cpp_pch: test_header,
  dependencies: [test_dep, invariants_dep],
  link_with: query_libraries,
)
test('query', query_tests, suite: 'core', timeout: 180)
test('query, long', query_tests, args: '[.long]', suite: 'long', timeout: 1200)

foreach name, suite : {'allocation': 'core', 'views': 'core', 'threads': 'threads'}
  test(
    'query, ' + name,
    executable('query_' + name, name + '.cpp', dependencies: [test_dep, invariants_dep]),
    suite: suite,
    timeout: 120,
  )
endforeach

test(
  'query, parallel',
  executable('query_parallel', 'parallel.cpp', dependencies: [test_dep, invariants_dep]),
  suite: 'threads',
  timeout: 120,
)

# It is header-only, to have the engine yield at each lock and claim.
schedules = executable(
  'query_schedules',
  'parallel_model.cpp',
  dependencies: [header_only_test_dep, invariants_dep],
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
