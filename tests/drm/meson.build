drm_test = executable('drm_test', 'drm_test.cpp', include_directories: test_includes, link_with: libtepui_drm,
                      dependencies: [gtest, libdrm], override_options: test_options)
test('drm', virtual_gpu, args: ['vc4', drm_test])
