libgles2_tier = static_library(
  'gles2_tier',
  files('device.cpp', 'encoder.cpp', 'geometry.cpp', 'primitive_lists.cpp', 'replay.cpp', 'transfers.cpp'),
  include_directories: includes,
  link_with: libgpu_base,
)
