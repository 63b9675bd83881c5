math_sources = files(
  'arithmetic.cpp',
  'conv.cpp',
  'gemm.cpp',
  'matmul.cpp',
  'normalize.cpp',
  'pool.cpp',
  'reduce.cpp',
  'select.cpp',
  'unary.cpp',
  'window.cpp',
)
