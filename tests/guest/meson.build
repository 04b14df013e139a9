foreign_runtime = shared_module('foreign_runtime', 'foreign_runtime.cpp', link_args: '-Wl,-soname,libstdc++.so.6')

guest_test = executable(
  'guest_test',
  files('gl_api.cpp', 'host.cpp', 'process_test.cpp', 'shaders_test.cpp', 'vulkan_api.cpp'),
  cpp_args: ['-DFOREIGN_RUNTIME="@0@"'.format(foreign_runtime.full_path()),
             '-DGLSLANG="@0@"'.format(find_program('glslangValidator').full_path())],
  link_args: '-static-libstdc++',
  include_directories: test_includes,
  dependencies: [gtest, threads],
  override_options: test_options,
)
test('guest', guest_test, protocol: 'gtest', env: tepui_env, depends: [tepui_drivers, foreign_runtime], timeout: 300)
if get_option('b_sanitize') == 'none'
  test('binaries', python, args: [files('binaries_test.py'), meson.project_build_root()], depends: tepui_drivers, timeout: 120)
endif
