gl_test = executable(
  'gl_test',
  files('compatibility_test.cpp', 'fixed_stages_test.cpp', 'objects_test.cpp', 'program_test.cpp',
        'settings_test.cpp', 'textures_test.cpp'),
  include_directories: test_includes,
  dependencies: [gtest, threads, dependency('egl'), dependency('opengl')],
  override_options: test_options,
)
test('gl', gl_test, protocol: 'gtest', env: tepui_env, depends: tepui_drivers)

gl_core_test = executable(
  'gl_core_test',
  files('contexts_test.cpp', 'pipeline_test.cpp', 'streaming_test.cpp'),
  cpp_args: '-DEXTENSIONS_PAGE="@0@"'.format(meson.project_source_root() / 'docs/opengl-extensions.md'),
  include_directories: test_includes,
  dependencies: [gtest, dependency('egl'), dependency('opengl')],
  override_options: test_options,
)
test('gl_core', gl_core_test, protocol: 'gtest', env: tepui_env, depends: tepui_drivers)

gl_cache_test = executable(
  'gl_cache_test',
  files('shader_cache_test.cpp'),
  include_directories: test_includes,
  dependencies: [gtest, dependency('egl'), dependency('opengl')],
  override_options: test_options,
)
test('gl shader cache', gl_cache_test, protocol: 'gtest', env: tepui_env, depends: tepui_drivers)
