gl_sources += files(
  'buffer.cpp',
  'data.cpp',
  'map.cpp',
)
