winsys_sources = files('present_queue.cpp')
winsys_needs = [threads]
winsys_defines = []
if with_x11
  winsys_sources += files('x11/connection.cpp', 'x11/presenter.cpp', 'x11/surface.cpp')
  winsys_needs += [dependency('xcb'), dependency('xcb-shm')]
  winsys_defines += '-DTEPUI_X11'
endif

libwinsys = static_library('winsys', winsys_sources, include_directories: includes, dependencies: winsys_needs)
winsys = declare_dependency(link_with: libwinsys, dependencies: winsys_needs, compile_args: winsys_defines)
