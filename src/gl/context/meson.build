gl_sources += files(
  'context.cpp',
  'error.cpp',
  'extensions.cpp',
  'get.cpp',
  'shader_limits.cpp',
  'share_group.cpp',
  'versions.cpp',
)
