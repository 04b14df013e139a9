gl_sources += files(
  'condition.cpp',
  'objects.cpp',
  'query.cpp',
  'sync.cpp',
)
