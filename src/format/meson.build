libformat = static_library(
  'format',
  files(
    'bc.cpp',
    'bc6h.cpp',
    'bc7.cpp',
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
