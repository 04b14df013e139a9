libir = static_library(
  'ir',
  files(
    'builder.cpp',
    'clone.cpp',
    'evaluate.cpp',
    'instr.cpp',
    'op.cpp',
    'shader.cpp',
    'type.cpp',
  ),
  include_directories: includes,
  link_with: libutil,
)
core_parts += libir
