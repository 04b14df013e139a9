arb_test = executable(
  'arb_test',
  files('program_test.cpp'),
  include_directories: test_includes,
  link_with: libarb,
  dependencies: gtest,
  override_options: test_options,
)
test('arb', arb_test, protocol: 'gtest')
