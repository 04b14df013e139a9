# What the models share: plain, and independent of the CPU driver.
virtual_gpu_core = static_library(
  'virtual_gpu_core', 'assembly.cpp', 'clipper.cpp', 'pixel_tests.cpp', 'primitives.cpp',
  'rasterizer.cpp', 'texture.cpp',
  include_directories: test_includes,
  link_with: libformat,
  override_options: model_options,
)
test('virtual_gpu_core', executable('virtual_gpu_core_test', 'core_test.cpp', include_directories: test_includes,
                                    link_with: [virtual_gpu_core, libutil], dependencies: gtest,
                                    override_options: test_options), protocol: 'gtest')
