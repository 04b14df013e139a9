gl_sources += files(
  'array_element.cpp',
  'current.cpp',
  'immediate.cpp',
  'named_arrays.cpp',
  'vertex_array.cpp',
)
