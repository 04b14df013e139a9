gl_sources += files(
  'capture.cpp',
  'display_list.cpp',
  'geometry.cpp',
  'record.cpp',
)
