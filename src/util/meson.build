libutil = static_library(
  'util',
  files(
    'arena.cpp',
    'bit_layout.cpp',
    'cache_folder.cpp',
    'config_file.cpp',
    'control_group.cpp',
    'digest.cpp',
    'fork.cpp',
    'log.cpp',
    'options.cpp',
    'private_library.cpp',
    'settings.cpp',
    'shader_cache.cpp',
    'text.cpp',
    'worker_pool.cpp',
  ),
  include_directories: includes,
  dependencies: [threads, xxhash, dependency('expat'), dependency('zlib')],
)
core_parts += libutil

no_exit_handlers = declare_dependency(sources: files('no_exit_handlers.cpp'), link_args: '-Wl,--wrap=__cxa_atexit')

# The command of a custom target whose input is a GPU's table and whose output is its header.
layout_generator = [python, files('generate_layouts.py'), '@INPUT@', '@OUTPUT@']
