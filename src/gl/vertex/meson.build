gl_sources += files(
  'array_element.cpp',
  'attribute_binding.cpp',
  'current.cpp',
  'generic_values.cpp',
  'get.cpp',
  'immediate.cpp',
  'layout.cpp',
  'named_arrays.cpp',
  'vertex_array.cpp',
)
