gbm_headers = []
libgbm_tepui = []
if 'gbm' in get_option('platforms')
  gbm_headers = dependency('gbm').partial_dependency(compile_args: true, includes: true)
  libgbm_tepui = shared_module(
    'tepui_gbm',
    files('backend.cpp', 'buffer.cpp', 'surface.cpp'),
    name_prefix: '',
    include_directories: includes,
    dependencies: [gbm_headers, libdrm],
    link_with: libtepui_core,
    link_args: module_link_args + ['-Wl,--version-script=' + meson.current_source_dir() / 'exports.map'],
    kwargs: installed,
  )
endif
