gl_sources += files(
  'attachments.cpp',
  'blit.cpp',
  'buffers.cpp',
  'clear.cpp',
  'framebuffer.cpp',
  'get.cpp',
  'renderbuffer.cpp',
  'surface.cpp',
  'targets.cpp',
)
