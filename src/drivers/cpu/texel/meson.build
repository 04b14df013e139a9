libcpu_texel = static_library(
  'cpu_texel',
  files('memory.cpp', 'pack.cpp', 'srgb.cpp', 'unpack.cpp'),
  include_directories: includes,
  link_with: libformat,
)
core_parts += libcpu_texel
