libvulkan_tier = static_library(
  'vulkan_tier',
  files('device.cpp', 'encoder.cpp', 'gpu.cpp', 'program.cpp', 'queries.cpp', 'small_memory.cpp',
        'stream_encoder.cpp', 'transfers.cpp'),
  include_directories: includes,
  link_with: libgpu_base,
)
