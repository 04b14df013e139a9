winsys_tests = executable(
  'winsys_tests',
  files('egl_test.cpp'),
  with_x11 ? files('x11_test.cpp') : [],
  include_directories: test_includes,
  dependencies: [gtest, dependency('egl'), dependency('opengl'), with_x11 ? [dependency('glx'), dependency('x11')] : []],
  override_options: test_options,
)
test('winsys', winsys_tests, protocol: 'gtest', env: tepui_env, depends: tepui_drivers)
test('launcher', python, args: [files('launcher_test.py'), meson.project_build_root()],
     depends: [tepui_run, tepui_info])
