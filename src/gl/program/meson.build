gl_sources += files(
  'compiled_shader.cpp',
  'executable.cpp',
  'fixed_fragment.cpp',
  'fixed_vertex.cpp',
  'get.cpp',
  'interface.cpp',
  'linked_program.cpp',
  'linking.cpp',
  'object_queries.cpp',
  'objects.cpp',
  'uniforms.cpp',
  'variant_key.cpp',
)
