libgl_winsys = static_library(
  'gl_winsys',
  files('config.cpp', 'config_table.cpp', 'context.cpp', 'window.cpp'),
  include_directories: includes,
)
gl_winsys = declare_dependency(
  link_with: [libgl_winsys, libtepui_gl, libtepui_core],
  dependencies: [winsys, dependency('libglvnd')],
)
