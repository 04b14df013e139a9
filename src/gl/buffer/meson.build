gl_sources += files(
  'bindings.cpp',
  'buffer.cpp',
  'clear.cpp',
  'data.cpp',
  'map.cpp',
  'memory_object.cpp',
)
