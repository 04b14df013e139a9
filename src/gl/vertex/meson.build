gl_sources += files(
  'array_element.cpp',
  'attribute_binding.cpp',
  'batch.cpp',
  'current.cpp',
  'early_extensions.cpp',
  'generic_values.cpp',
  'get.cpp',
  'immediate.cpp',
  'layout.cpp',
  'named_arrays.cpp',
  'vertex_array.cpp',
)
