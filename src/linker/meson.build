liblinker = static_library(
  'linker',
  files(
    'attributes.cpp',
    'declarations.cpp',
    'fixed_operations.cpp',
    'link.cpp',
    'stage.cpp',
    'uniform_access.cpp',
    'uniform_layout.cpp',
    'uniform_matching.cpp',
    'varying_packing.cpp',
    'varyings.cpp',
  ),
  include_directories: includes,
  link_with: [libglsl, libpasses],
)
gl_parts += liblinker
