gl_sources += files(
  'condition.cpp',
  'objects.cpp',
  'query.cpp',
  'semaphore.cpp',
  'sync.cpp',
)
