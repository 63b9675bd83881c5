layout_sources = files(
  'arrange.cpp',
  'generate.cpp',
  'indexed.cpp',
  'pad.cpp',
  'resample.cpp',
  'resize.cpp',
  'select.cpp',
  'split.cpp',
  'strided.cpp',
  'views.cpp',
)
