libutil = static_library(
  'util',
  files('arena.cpp', 'log.cpp', 'options.cpp', 'worker_pool.cpp'),
  include_directories: includes,
  dependencies: [threads, xxhash],
)
core_parts += libutil
