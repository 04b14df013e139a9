subdir('hardware')

libv3d_compiler = static_library(
  'v3d_compiler',
  files('compiler/arithmetic.cpp', 'compiler/assemble.cpp', 'compiler/code.cpp', 'compiler/compile.cpp',
        'compiler/control_flow.cpp', 'compiler/emitter.cpp', 'compiler/lookups.cpp', 'compiler/lower_colors.cpp',
        'compiler/lower_fragment.cpp', 'compiler/lower_images.cpp', 'compiler/lower_vertex.cpp',
        'compiler/lowering.cpp', 'compiler/memory.cpp', 'compiler/packer.cpp', 'compiler/packer_flow.cpp',
        'compiler/packer_registers.cpp', 'compiler/simplify.cpp',
        'compiler/spill.cpp', 'compiler/stages.cpp', 'compiler/translator.cpp', 'offline.cpp'),
  v3d_tables,
  include_directories: includes,
  link_with: [libv3d_hardware, libbackend, libvulkan_tier],
)
offline_compilers += {'v3d': libv3d_compiler}

hardware_drivers += {
  'v3d': static_library(
    'v3d',
    files('counting.cpp', 'device.cpp', 'draw.cpp', 'draw_state.cpp', 'encoder.cpp', 'formats.cpp', 'frame.cpp',
          'image.cpp', 'jobs.cpp', 'node.cpp', 'pass.cpp', 'primitives.cpp', 'program.cpp', 'transfers.cpp',
          'uniforms.cpp', 'view.cpp'),
    v3d_tables,
    include_directories: includes,
    dependencies: libdrm.partial_dependency(compile_args: true),
    link_with: [libvulkan_tier, libv3d_compiler],
  ),
}
