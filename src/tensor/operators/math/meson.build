math_sources = files(
  'arithmetic.cpp',
  'conv.cpp',
  'gemm.cpp',
  'matmul.cpp',
  'max_pool.cpp',
  'relu.cpp',
  'window.cpp',
)
