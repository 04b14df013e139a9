libutil = static_library(
  'util',
  files('arena.cpp', 'bit_layout.cpp', 'log.cpp', 'options.cpp', 'worker_pool.cpp'),
  include_directories: includes,
  dependencies: [threads, xxhash],
)
core_parts += libutil

# The command of a custom target whose input is a GPU's table and whose output is its header.
layout_generator = [python, files('generate_layouts.py'), '@INPUT@', '@OUTPUT@']
