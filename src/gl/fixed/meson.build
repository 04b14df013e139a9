gl_sources += files(
  'evaluator.cpp',
  'fog.cpp',
  'lighting.cpp',
  'matrix.cpp',
  'texture_environment.cpp',
  'texture_generation.cpp',
)
