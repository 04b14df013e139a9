subdir('hardware')
if not llvm.found()
  subdir_done()
endif

libamd_compiler = static_library(
  'amd_compiler',
  files('compiler/arithmetic.cpp', 'compiler/compile.cpp', 'compiler/emitter.cpp', 'compiler/geometry.cpp',
        'compiler/geometry_layout.cpp', 'compiler/images.cpp', 'compiler/memory.cpp', 'compiler/object_code.cpp',
        'compiler/pixel.cpp', 'compiler/translator.cpp', 'compiler/vertex.cpp', 'compiler/vertex_translator.cpp',
        'offline.cpp'),
  amd_tables,
  include_directories: includes,
  dependencies: llvm,
  link_with: [libamd_hardware, libvulkan_tier],
)
offline_compilers += {'amd': libamd_compiler}

hardware_drivers += {
  'amd': static_library(
    'amd',
    files('counters.cpp', 'device.cpp', 'draws.cpp', 'encoder.cpp', 'format_table.cpp', 'graphics_state.cpp',
          'image.cpp', 'node.cpp', 'program.cpp', 'sampler.cpp', 'targets.cpp', 'viewports.cpp'),
    amd_tables,
    include_directories: includes,
    dependencies: [libdrm.partial_dependency(compile_args: true), no_exit_handlers],
    link_with: libamd_compiler,
  ),
}
