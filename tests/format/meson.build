test(
  'format',
  executable(
    'format_test',
    'format_test.cpp',
    include_directories: test_includes,
    link_with: libformat,
    dependencies: gtest,
    override_options: test_options,
  ),
  protocol: 'gtest',
)
