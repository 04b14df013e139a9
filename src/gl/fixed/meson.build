gl_sources += files(
  'color_clamp.cpp',
  'evaluator.cpp',
  'fog.cpp',
  'get.cpp',
  'host_primitives.cpp',
  'host_vertex.cpp',
  'lighting.cpp',
  'matrix.cpp',
  'render_mode.cpp',
  'texture_environment.cpp',
  'texture_generation.cpp',
)
