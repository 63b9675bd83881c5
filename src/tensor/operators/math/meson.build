math_sources = files(
  'arithmetic.cpp',
  'conv.cpp',
  'conv_kernel.cpp',
  'gemm.cpp',
  'matmul.cpp',
  'normalize.cpp',
  'padded.cpp',
  'pool.cpp',
  'reduce.cpp',
  'select.cpp',
  'unary.cpp',
  'window.cpp',
)
