gl_test = executable(
  'gl_test',
  files('fixed_stages_test.cpp', 'objects_test.cpp'),
  include_directories: test_includes,
  dependencies: [gtest, threads, dependency('egl'), dependency('opengl')],
  override_options: test_options,
)
test('gl', gl_test, protocol: 'gtest', env: tepui_env, depends: tepui_drivers)
