gl_sources += files(
  'client_format.cpp',
  'client_pixels.cpp',
  'operations.cpp',
  'read_pixels.cpp',
  'store.cpp',
  'transfer.cpp',
)
