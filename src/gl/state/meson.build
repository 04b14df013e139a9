gl_sources += files(
  'attribute_stack.cpp',
  'builtin_uniforms.cpp',
  'color_buffer.cpp',
  'depth_stencil.cpp',
  'enable.cpp',
  'get.cpp',
  'math.cpp',
  'raster.cpp',
  'state.cpp',
  'translate.cpp',
  'value.cpp',
  'viewport.cpp',
)
