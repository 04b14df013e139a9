glsl_tests = executable(
  'glsl_tests',
  files('diagnostics_test.cpp', 'meaning_test.cpp', 'samples.cpp'),
  include_directories: test_includes,
  link_with: libglsl,
  dependencies: gtest,
  override_options: test_options,
)
test('glsl', glsl_tests, protocol: 'gtest', timeout: 120)
