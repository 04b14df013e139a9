window_systems += {'x11': static_library(
  'x11',
  files('connection.cpp', 'copy_presenter.cpp', 'pixmap_presenter.cpp', 'presenter.cpp', 'surface.cpp',
        'visuals.cpp', 'window_system.cpp'),
  include_directories: includes,
  dependencies: [dependency('x11'), dependency('x11-xcb'), dependency('xcb'), dependency('xcb-dri3'),
                 dependency('xcb-present'), dependency('xcb-shm')],
)}
