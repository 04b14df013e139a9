sampler_libraries = [libcpu_sampler, libcpu_shader, libcpu_transfer, libx86]
test(
  'sampler',
  executable(
    'sampler_test',
    files('access_test.cpp', 'harness.cpp', 'reference.cpp', 'sampling_test.cpp'),
    include_directories: test_includes,
    link_with: sampler_libraries,
    dependencies: gtest,
    override_options: test_options,
  ),
  protocol: 'gtest',
)

executable(
  'sampler_bench',
  files('bench.cpp', 'harness.cpp'),
  include_directories: test_includes,
  link_with: sampler_libraries,
  build_by_default: false,
)
