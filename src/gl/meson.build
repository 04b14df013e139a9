# Each folder adds its files. The entry points that they define are found by dispatch/.
gl_sources = []
foreach folder : ['assembly', 'buffer', 'capture', 'command', 'context', 'debug', 'direct', 'draw', 'es1', 'fixed', 'framebuffer', 'list',
                  'pixel', 'program', 'query', 'state', 'texture', 'vertex']
  subdir(folder)
endforeach
subdir('dispatch')

libgl = static_library(
  'gl',
  gl_sources, gl_dispatch_sources, gl_generated, gl_entry_points,
  include_directories: includes,
  dependencies: [threads, xxhash],
)
gl_parts += libgl
