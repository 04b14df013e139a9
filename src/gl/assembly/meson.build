gl_sources += files(
  'ati_instructions.cpp',
  'ati_shader.cpp',
  'parameters.cpp',
  'program.cpp',
)
