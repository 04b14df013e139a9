subdir('hardware')

libfreedreno_compiler = static_library(
  'freedreno_compiler',
  files('compiler/arithmetic.cpp', 'compiler/code.cpp', 'compiler/compile.cpp', 'compiler/emitter.cpp',
        'compiler/halves.cpp',
        'compiler/interface.cpp', 'compiler/lookups.cpp', 'compiler/lower_operations.cpp', 'compiler/memory.cpp',
        'compiler/ports.cpp', 'compiler/registers.cpp', 'compiler/schedule.cpp', 'compiler/simplify.cpp',
        'compiler/synchronize.cpp', 'compiler/translator.cpp', 'offline.cpp'),
  freedreno_tables,
  include_directories: includes,
  link_with: [libbackend, libfreedreno_hardware, libvulkan_tier],
)
offline_compilers += {'freedreno': libfreedreno_compiler}

hardware_drivers += {
  'freedreno': static_library(
    'freedreno',
    files('bindings.cpp', 'blitter.cpp', 'commands.cpp', 'counters.cpp', 'descriptors.cpp', 'device.cpp', 'draws.cpp',
          'encoder.cpp', 'format_table.cpp', 'graphics_state.cpp', 'image.cpp', 'node.cpp', 'passes.cpp',
          'program.cpp', 'stage_setup.cpp', 'tiles.cpp', 'transfers.cpp'),
    freedreno_tables,
    include_directories: includes,
    dependencies: [libdrm.partial_dependency(compile_args: true), no_exit_handlers],
    link_with: libfreedreno_compiler,
  ),
}
