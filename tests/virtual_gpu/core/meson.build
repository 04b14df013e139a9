# What the models share: plain, and independent of the CPU driver.
virtual_gpu_core = static_library(
  'virtual_gpu_core', 'assembly.cpp', 'clipper.cpp', 'pixel_tests.cpp', 'rasterizer.cpp', 'texture.cpp',
  include_directories: test_includes,
)
