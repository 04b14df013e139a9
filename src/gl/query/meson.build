gl_sources += files(
  'query.cpp',
  'sync.cpp',
)
