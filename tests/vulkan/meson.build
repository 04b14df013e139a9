vulkan_tests = executable(
  'vulkan_tests',
  files('compute_test.cpp', 'fixture.cpp', 'graphics_test.cpp', 'objects_test.cpp'),
  embed_modules.process('shaders.txt'),
  include_directories: test_includes,
  dependencies: [gtest, vulkan],
  override_options: test_options,
)
test('vulkan', vulkan_tests, protocol: 'gtest', env: tepui_env, depends: tepui_drivers, timeout: 120)
test('vulkan_manual', python, args: files('manual_test.py'))
