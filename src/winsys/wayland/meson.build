wayland_scanner = find_program('wayland-scanner')
wayland_protocols = dependency('wayland-protocols').get_variable('pkgdatadir')
linux_dmabuf_xml = wayland_protocols / 'unstable/linux-dmabuf/linux-dmabuf-unstable-v1.xml'
# The scanner's tables are C, whose visibility attributes come too late for C++.
wayland_tables_args = '-Wno-attributes'
linux_dmabuf = []
foreach kind, output : {'client-header': 'linux-dmabuf-client.h', 'public-code': 'linux-dmabuf-tables.inc'}
  linux_dmabuf += custom_target(
    input: linux_dmabuf_xml,
    output: output,
    command: [wayland_scanner, kind, '@INPUT@', '@OUTPUT@'],
  )
endforeach

window_systems += {'wayland': static_library(
  'wayland',
  files('compositor.cpp', 'event_queue.cpp', 'swapchain.cpp', 'window_system.cpp'), linux_dmabuf,
  cpp_args: wayland_tables_args,
  include_directories: includes,
  dependencies: [dependency('wayland-client', version: '>= 1.20'), dependency('wayland-egl-backend')],
)}
