test(
  'gles2_tier',
  executable(
    'gles2_tier_test',
    'shared_test.cpp',
    custom_target(input: 'sample.table', output: 'sample_table.h', command: layout_generator),
    include_directories: test_includes,
    objects: libgles2_tier.extract_objects('primitive_lists.cpp'),
    link_with: libutil,
    dependencies: gtest,
    override_options: test_options,
  ),
  protocol: 'gtest',
)
