test('util', executable('util_test', files('settings_test.cpp', 'util_test.cpp'), include_directories: test_includes,
                        link_with: libutil, dependencies: gtest, override_options: test_options),
     env: {'TEPUI_THREADS': '4'}, protocol: 'gtest')
test('cache folder', executable('cache_folder_test', files('cache_folder_test.cpp'),
                                include_directories: test_includes, link_with: libutil, dependencies: gtest,
                                override_options: test_options),
     protocol: 'gtest')
