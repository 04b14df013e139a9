gl_sources += files(
  'capture.cpp',
  'display_list.cpp',
  'draws.cpp',
  'record.cpp',
)
