subdir('hardware')

libintel_compiler = static_library(
  'intel_compiler',
  files('compiler/arithmetic.cpp', 'compiler/assemble.cpp', 'compiler/code.cpp', 'compiler/compile.cpp',
        'compiler/compute.cpp', 'compiler/emitter.cpp', 'compiler/fragment.cpp', 'compiler/images.cpp',
        'compiler/immediates.cpp', 'compiler/lower_images.cpp', 'compiler/memory.cpp', 'compiler/pushed_ranges.cpp', 'compiler/registers.cpp',
        'compiler/schedule.cpp', 'compiler/simplify.cpp',
        'compiler/translator.cpp', 'compiler/vertex.cpp', 'offline.cpp'),
  intel_tables,
  include_directories: includes,
  link_with: [libintel_hardware, libbackend, libvulkan_tier],
)
offline_compilers += {'intel': libintel_compiler}

hardware_drivers += {
  'intel': static_library(
    'intel',
    files('bindings.cpp', 'constants.cpp', 'device.cpp', 'draw.cpp', 'encoder.cpp', 'image.cpp', 'pipeline_state.cpp',
          'program.cpp', 'submit.cpp'),
    intel_tables,
    include_directories: includes,
    dependencies: libdrm.partial_dependency(compile_args: true),
    link_with: [libvulkan_tier, libintel_compiler],
  ),
}
