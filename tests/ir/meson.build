ir_tests = executable(
  'ir_tests',
  files('text_test.cpp'),
  cpp_args: '-DSHADER_DIR="@0@"'.format(meson.current_source_dir() / 'shaders'),
  include_directories: test_includes,
  link_with: libir,
  dependencies: gtest,
  override_options: test_options,
)
test('ir', ir_tests, protocol: 'gtest')
