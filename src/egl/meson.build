libegl_tepui = shared_library(
  'EGL_tepui',
  files('config.cpp', 'context.cpp', 'device.cpp', 'display.cpp', 'surface.cpp', 'sync.cpp', 'vendor.cpp'),
  with_x11 ? files('platform_x11.cpp') : [],
  soversion: 0,
  include_directories: includes,
  dependencies: [gl_winsys, with_x11 ? dependency('x11') : []],
  link_args: guest_link_args + ['-Wl,--version-script=' + meson.current_source_dir() / 'exports.map'],
  kwargs: installed,
)
egl_manifest = import('fs').copyfile('tepui_egl.json')
