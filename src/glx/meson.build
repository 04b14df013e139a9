libglx_tepui = []
if with_x11
  libglx_tepui = shared_library(
    'GLX_tepui',
    files('config.cpp', 'context.cpp', 'drawable.cpp', 'error.cpp', 'font.cpp', 'posting.cpp', 'renderer.cpp',
          'server.cpp', 'vendor.cpp'),
    soversion: 0,
    include_directories: includes,
    dependencies: [gl_winsys, dependency('x11'), dependency('x11-xcb'), dependency('xcb'), dependency('glproto')],
    link_args: guest_link_args + ['-Wl,--version-script=' + meson.current_source_dir() / 'exports.map'],
    kwargs: installed,
  )
endif
