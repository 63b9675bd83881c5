# The program that `./dev portable` takes to other platforms, on this one.
test(
  'the core works without a test framework',
  executable('portable', 'main.cpp', dependencies: [pleach_dep, dependency('threads')], build_by_default: false),
  suite: 'long',
  timeout: 120,
)
