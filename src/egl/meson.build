libegl_tepui = shared_library(
  'EGL_tepui',
  files('config.cpp', 'context.cpp', 'debug.cpp', 'device.cpp', 'display.cpp', 'dma_buf.cpp', 'image.cpp',
        'platform.cpp', 'posting.cpp', 'surface.cpp', 'sync.cpp', 'vendor.cpp'),
  soversion: 0,
  include_directories: includes,
  dependencies: [gl_winsys, libdrm, gbm_headers],
  link_args: guest_link_args + ['-Wl,--version-script=' + meson.current_source_dir() / 'exports.map'],
  kwargs: installed,
)
egl_manifest = import('fs').copyfile('tepui_egl.json')
