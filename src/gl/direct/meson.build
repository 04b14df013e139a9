gl_sources += files(
  'indexed_state.cpp',
  'objects.cpp',
  'selection.cpp',
)
