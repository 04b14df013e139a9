libformat = static_library(
  'format',
  files(
    'astc.cpp',
    'astc_sequence.cpp',
    'bc.cpp',
    'bc6h.cpp',
    'bc7.cpp',
    'bc_encode.cpp',
    'bptc.cpp',
    'byte_swizzle.cpp',
    'channel.cpp',
    'convert.cpp',
    'etc.cpp',
    'format.cpp',
    'texel.cpp',
  ),
  include_directories: includes,
)
core_parts += libformat
