is_x86 = host_machine.cpu_family() == 'x86_64'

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
    'command/draw_joiner.cpp',
    'command/encoder.cpp',
    'command/graphics_state.cpp',
    'command/queries.cpp',
    'command/transfers.cpp',
    'device.cpp',
    'fragment/advanced_blend.cpp',
    'fragment/blend.cpp',
    'fragment/depth_stencil.cpp',
    'fragment/fragment_routine.cpp',
    'fragment/interpolation.cpp',
    'fragment/quads.cpp',
    'fragment/resolve.cpp',
    'geometry/assembly.cpp',
    'geometry/capture.cpp',
    'geometry/chunk.cpp',
    'geometry/clipper.cpp',
    'geometry/delivery.cpp',
    'geometry/geometry_stage.cpp',
    'geometry/joined_draws.cpp',
    'geometry/planner.cpp',
    'geometry/points_and_lines.cpp',
    'geometry/positions_first.cpp',
    'geometry/tessellation_stage.cpp',
    'geometry/tessellator.cpp',
    'geometry/vertex_format.cpp',
    'geometry/vertex_routine.cpp',
    'program/captures.cpp',
    'program/listings.cpp',
    'program/program.cpp',
    'program/records.cpp',
    'program/variants.cpp',
    'program/width.cpp',
    'queue/queue.cpp',
    'queue/scaling.cpp',
    'queue/scheduler.cpp',
    'queue/shared_timeline.cpp',
    'queue/steps.cpp',
    'raster/batcher.cpp',
    'raster/tile.cpp',
  ),
  include_directories: includes,
)
core_parts += libcpu

# The files that include wide.h. Only they and libcpu may call what they define.
wide_sources = files(
  'geometry/triangles.cpp',
  'raster/planes.cpp',
  'raster/rasterizer.cpp',
)
# GCC warns of how it passes vectors that are wider than the registers, which never cross a file.
libcpu_baseline = static_library('cpu_baseline', wide_sources, include_directories: includes, cpp_args: '-Wno-psabi')
if is_x86
  # clang, which builds for the sanitizers, lacks wide.h's pragma. What it builds needs AVX2 throughout.
  avx2_flags = cpp.get_id() == 'clang' ? ['-mavx2', '-mfma', '-mbmi', '-mbmi2', '-mpopcnt'] : []
  core_parts += static_library('cpu_avx2', wide_sources, include_directories: includes,
                               cpp_args: ['-DTEPUI_WIDE_AVX2', avx2_flags])
else
  core_parts += libcpu_baseline
endif
core_parts += static_library('cpu_driver', 'driver.cpp', include_directories: includes)

# What a CPU without AVX2 loads, by name.
cpu_plugins = {}
if llvm.found()
  cpu_plugins += {'llvm': {
    'sources': files('llvm/arithmetic.cpp', 'llvm/link.cpp', 'llvm/memory.cpp', 'llvm/plugin.cpp', 'llvm/shuffles.cpp',
                     'llvm/translator.cpp'),
    'dependencies': [llvm, no_exit_handlers],
  }}
  if is_x86
    cpu_plugins += {'cpu_baseline': {'sources': files('baseline_plugin.cpp'), 'link_whole': [libcpu, libcpu_baseline]}}
  endif
endif
