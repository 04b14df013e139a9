simd_test = executable(
  'simd_test',
  files('execution_test.cpp', 'random_program.cpp'),
  include_directories: test_includes,
  link_with: [libx86, libsimd, libutil],
  dependencies: gtest,
  override_options: test_options,
)
test('simd', simd_test, protocol: 'gtest', timeout: 120)
