test(
  'gles2_tier',
  executable(
    'gles2_tier_test',
    'shared_test.cpp',
    custom_target(input: 'sample.table', output: 'sample_table.h', command: layout_generator),
    include_directories: test_includes,
    link_with: [libgles2_tier, libutil],
    dependencies: gtest,
    override_options: test_options,
  ),
  protocol: 'gtest',
)
