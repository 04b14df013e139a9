if get_option('b_sanitize') == 'none' and find_program('dpkg-shlibdeps', required: false).found()
  test('package', python, args: [files('package_test.py'), meson.project_build_root(), guest_test],
       depends: [tepui_run, tepui_info], timeout: 300)
endif
