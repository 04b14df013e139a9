gl_sources += files(
  'compiled_shader.cpp',
  'interface.cpp',
  'linked_program.cpp',
  'object_queries.cpp',
  'objects.cpp',
  'uniforms.cpp',
)
