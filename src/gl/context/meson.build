gl_sources += files(
  'context.cpp',
  'error.cpp',
  'share_group.cpp',
  'versions.cpp',
)
