gl_sources += files(
  'matrix.cpp',
)
