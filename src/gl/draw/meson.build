gl_sources += files(
  'draw.cpp',
  'pipeline_state.cpp',
  'prepare.cpp',
  'textures.cpp',
  'vertex_input.cpp',
)
