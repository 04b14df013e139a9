# Only the GPU drivers use these, so each links its own copy.
libbackend = static_library(
  'backend',
  files('basic_blocks.cpp', 'integer_arithmetic.cpp', 'liveness.cpp', 'register_allocation.cpp', 'scheduling.cpp'),
  include_directories: includes,
)
