layout_sources = files(
  'reshape.cpp',
  'split.cpp',
  'unsqueeze.cpp',
)
