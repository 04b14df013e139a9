gl_sources += files(
  'buffer_pool.cpp',
  'resource.cpp',
  'stream.cpp',
)
