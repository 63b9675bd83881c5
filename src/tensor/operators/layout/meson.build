layout_sources = files(
  'generate.cpp',
  'pad.cpp',
  'resample.cpp',
  'resize.cpp',
  'select.cpp',
  'shapes.cpp',
  'split.cpp',
  'strided.cpp',
  'views.cpp',
)
