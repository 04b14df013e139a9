linker_tests = executable(
  'linker_tests',
  files('interface_test.cpp', 'link_test.cpp'),
  include_directories: test_includes,
  link_with: liblinker,
  dependencies: gtest,
  override_options: test_options,
)
test('linker', linker_tests, protocol: 'gtest')
