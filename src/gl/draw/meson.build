gl_sources += files(
  'blending.cpp',
  'compute.cpp',
  'direct.cpp',
  'draw.cpp',
  'indirect.cpp',
  'pipeline_state.cpp',
  'prepare.cpp',
  'primitives.cpp',
  'shader_buffers.cpp',
  'textures.cpp',
  'vertex_input.cpp',
)
