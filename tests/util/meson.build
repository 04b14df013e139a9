test('util', executable('util_test', files('settings_test.cpp', 'util_test.cpp'), include_directories: test_includes,
                        link_with: libutil, dependencies: gtest, override_options: test_options),
     env: {'TEPUI_THREADS': '4'}, protocol: 'gtest')
