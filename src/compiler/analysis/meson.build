libanalysis = static_library(
  'analysis',
  files(
    'derefs.cpp',
    'number_kinds.cpp',
    'shader_limits.cpp',
    'trip_count.cpp',
    'uniformity.cpp',
    'usage.cpp',
  ),
  include_directories: includes,
  link_with: libir,
)
core_parts += libanalysis
