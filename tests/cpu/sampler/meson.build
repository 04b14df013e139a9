test(
  'sampler',
  executable(
    'sampler_test',
    files('access_test.cpp', 'blit_test.cpp', 'harness.cpp', 'reference.cpp', 'sampling_test.cpp'),
    include_directories: test_includes,
    link_with: core_parts,
    dependencies: gtest,
    override_options: test_options,
  ),
  protocol: 'gtest',
)

executable(
  'sampler_bench',
  files('bench.cpp', 'harness.cpp'),
  include_directories: test_includes,
  link_with: core_parts,
  build_by_default: false,
)
