libsimd = static_library(
  'simd',
  files(
    'builder.cpp',
    'evaluate.cpp',
    'folder.cpp',
    'function.cpp',
    'halve.cpp',
    'hoist.cpp',
    'identities.cpp',
    'interpreter.cpp',
    'parse.cpp',
    'print.cpp',
    'sink.cpp',
    'trivial_phis.cpp',
    'unused_lanes.cpp',
    'validate.cpp',
    'value_table.cpp',
    'variables.cpp',
  ),
  include_directories: includes,
  link_with: libutil,
)
core_parts += libsimd
