core_parts += static_library(
  'winsys',
  files('buffer.cpp', 'dma_buf.cpp', 'headless.cpp', 'hud.cpp', 'present_queue.cpp', 'swapchain.cpp', 'sync_file.cpp',
        'window_system.cpp'),
  include_directories: includes,
  dependencies: [threads, libdrm],
)

winsys_defines = []
foreach platform : get_option('platforms')
  winsys_defines += '-DTEPUI_' + platform.to_upper()
endforeach
winsys = declare_dependency(compile_args: winsys_defines)

# Each becomes libtepui_NAME.so, which is loaded when a program first uses that window system.
window_systems = {}
window_system_exports = '-Wl,--version-script=' + meson.current_source_dir() / 'module.map'
foreach platform : ['x11', 'wayland']
  if platform in get_option('platforms')
    subdir(platform)
  endif
endforeach
