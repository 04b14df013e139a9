embed_modules = generator(
  python,
  arguments: [meson.current_source_dir() / 'embed_modules.py', find_program('glslangValidator').full_path(),
              find_program('spirv-as').full_path(), '@INPUT@', '@OUTPUT@'],
  output: '@BASENAME@.inc',
)

spirv_tests = executable(
  'spirv_tests',
  files('translate_test.cpp'),
  embed_modules.process('glsl_cases.txt', 'assembly_cases.txt'),
  include_directories: test_includes,
  link_with: [libspirv, libpasses, libir],
  dependencies: gtest,
  override_options: test_options,
)
test('spirv', spirv_tests, protocol: 'gtest')
