gl_sources += files(
  'accumulation.cpp',
  'bitmap.cpp',
  'client_format.cpp',
  'client_pixels.cpp',
  'draw_pixels.cpp',
  'operations.cpp',
  'plane.cpp',
  'raster_position.cpp',
  'read_pixels.cpp',
  'store.cpp',
  'transfer.cpp',
  'window_rectangles.cpp',
)
