passes_tests = executable(
  'passes_tests',
  files('golden_test.cpp', 'library_test.cpp', 'property_test.cpp'),
  cpp_args: '-DGOLDEN_DIR="@0@"'.format(meson.current_source_dir()),
  include_directories: test_includes,
  link_with: libpasses,
  dependencies: gtest,
  override_options: test_options,
)
test('passes', passes_tests, protocol: 'gtest')
test('backend', executable('backend_test', 'backend_test.cpp', include_directories: test_includes,
                           link_with: libbackend, dependencies: gtest, override_options: test_options),
     protocol: 'gtest')
