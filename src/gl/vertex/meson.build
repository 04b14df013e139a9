gl_sources += files(
  'current.cpp',
  'named_arrays.cpp',
  'vertex_array.cpp',
)
