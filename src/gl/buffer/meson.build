gl_sources += files(
  'bindings.cpp',
  'buffer.cpp',
  'data.cpp',
  'map.cpp',
)
