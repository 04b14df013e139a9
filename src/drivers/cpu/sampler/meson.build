libcpu_sampler = static_library(
  'cpu_sampler',
  files(
    'access.cpp',
    'byte_filter.cpp',
    'cube.cpp',
    'emit.cpp',
    'filter.cpp',
    'indirect.cpp',
    'lod.cpp',
    'sample.cpp',
    'texture.cpp',
    'wrap.cpp',
  ),
  include_directories: includes,
  link_with: [libcpu_resource, libcpu_texel, libir],
)
core_parts += libcpu_sampler
