libcpu_resource = static_library(
  'cpu_resource',
  files('descriptors.cpp', 'dma_buf.cpp', 'format_features.cpp', 'image.cpp', 'memory.cpp'),
  include_directories: includes,
  link_with: libformat,
)
core_parts += libcpu_resource
