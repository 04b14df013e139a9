subdir('simd')
subdir('x86')
subdir('texel')
subdir('resource')
subdir('sampler')
subdir('transfer')
subdir('shader')

libcpu = static_library(
  'cpu',
  files(
    'command/attachments.cpp',
    'command/binding_state.cpp',
    'command/encoder.cpp',
    'command/graphics_state.cpp',
    'command/queries.cpp',
    'command/transfers.cpp',
    'device.cpp',
    'fragment/blend.cpp',
    'fragment/depth_stencil.cpp',
    'fragment/fragment_routine.cpp',
    'fragment/interpolation.cpp',
    'fragment/quads.cpp',
    'fragment/resolve.cpp',
    'geometry/assembly.cpp',
    'geometry/chunk.cpp',
    'geometry/clipper.cpp',
    'geometry/planner.cpp',
    'geometry/points_and_lines.cpp',
    'geometry/positions_first.cpp',
    'geometry/triangles.cpp',
    'geometry/vertex_routine.cpp',
    'program/program.cpp',
    'program/variants.cpp',
    'queue/queue.cpp',
    'queue/scheduler.cpp',
    'queue/steps.cpp',
    'raster/batcher.cpp',
    'raster/planes.cpp',
    'raster/rasterizer.cpp',
    'raster/tile.cpp',
  ),
  include_directories: includes,
)
core_parts += libcpu
