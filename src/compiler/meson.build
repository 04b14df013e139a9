subdir('ir')
subdir('ir/library')
subdir('analysis')
subdir('opt')
subdir('lower')
subdir('backend')

libpasses = static_library(
  'passes',
  files('cached_passes.cpp', 'pass_table.cpp', 'pipeline.cpp'),
  include_directories: includes,
  link_with: [libopt, liblower],
)
core_parts += libpasses

subdir('spirv')
subdir('glsl')
subdir('arb')
