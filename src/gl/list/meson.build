gl_sources += files(
  'capture.cpp',
  'display_list.cpp',
  'record.cpp',
)
