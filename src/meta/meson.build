libmeta = static_library(
  'meta',
  files('blit_shaders.cpp', 'blitter.cpp', 'screen_program.cpp', 'transfer_shaders.cpp', 'transfers.cpp'),
  include_directories: includes,
  dependencies: xxhash,
  link_with: [libformat, libpasses],
)
core_parts += libmeta
