gl_sources += files(
  'buffer.cpp',
  'data.cpp',
  'get.cpp',
  'map.cpp',
)
