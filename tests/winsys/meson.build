winsys_test_sources = files('egl_test.cpp', 'image_test.cpp', 'interop_test.cpp', 'vulkan_test.cpp')
winsys_test_needs = [gtest, winsys, libdrm, vulkan, dependency('egl'), dependency('opengl')]
if with_x11
  winsys_test_sources += files('x11_test.cpp')
  foreach name : ['glx', 'x11', 'x11-xcb', 'xcb', 'xcb-dri3', 'xcb-shm']
    winsys_test_needs += dependency(name)
  endforeach
endif
if 'wayland' in get_option('platforms')
  winsys_test_sources += files('wayland_test.cpp')
  foreach kind, output : {'server-header': 'linux-dmabuf-server.h', 'public-code': 'linux-dmabuf-tables.inc'}
    winsys_test_sources += custom_target(input: linux_dmabuf_xml, output: output,
                                         command: [wayland_scanner, kind, '@INPUT@', '@OUTPUT@'])
  endforeach
  winsys_test_needs += [dependency('wayland-client'), dependency('wayland-egl'), dependency('wayland-server'),
                        declare_dependency(compile_args: wayland_tables_args)]
endif
if 'gbm' in get_option('platforms')
  winsys_test_sources += files('gbm_test.cpp')
  winsys_test_needs += dependency('gbm')
endif

winsys_tests = executable('winsys_tests', winsys_test_sources, include_directories: test_includes,
                          dependencies: winsys_test_needs, override_options: test_options, export_dynamic: true)
test('winsys', winsys_tests, protocol: 'gtest', env: tepui_env, depends: tepui_drivers)
if 'vc4' in get_option('drivers')
  test('winsys_gpu', tepui_run, args: ['--gpu', 'vc4', winsys_tests, '--gtest_filter=Gpu*'], depends: virtual_gpu)
endif
if with_x11
  test('hud', executable('hud_test', 'hud_test.cpp', include_directories: test_includes, dependencies: winsys_test_needs,
                         override_options: test_options),
       protocol: 'gtest', env: tepui_env, depends: tepui_drivers)
endif
# Under a sanitizer the libraries share the system's libstdc++.
launcher_cases = get_option('b_sanitize') == 'none' ? [] : 'Launcher'
test('launcher', python, args: [files('launcher_test.py'), meson.project_build_root(), launcher_cases],
     depends: [tepui_run, tepui_info])
