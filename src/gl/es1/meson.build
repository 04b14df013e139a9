gl_sources += files(
  'draw_texture.cpp',
  'fixed_point.cpp',
  'paletted_texture.cpp',
)
