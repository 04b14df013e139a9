libcpu_transfer = static_library(
  'cpu_transfer',
  files('images.cpp'),
  include_directories: includes,
  link_with: libcpu_resource,
)
core_parts += libcpu_transfer
