libir_library = static_library(
  'ir_library',
  files(
    'bits.cpp',
    'float.cpp',
    'geometric.cpp',
    'matrix.cpp',
    'subgroups.cpp',
    'transcendental.cpp',
    'vector.cpp',
  ),
  include_directories: includes,
  link_with: libir,
)
core_parts += libir_library
