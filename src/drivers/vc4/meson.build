vc4_tables = []
foreach name : ['packets', 'qpu']
  vc4_tables += custom_target(input: name + '.table', output: name + '_table.h', command: layout_generator)
endforeach

# What the model shares, so that calibration checks it.
libvc4_hardware = static_library('vc4_hardware', files('qpu.cpp', 'tiling.cpp'), vc4_tables,
                                 include_directories: includes, override_options: 'optimization=2')

libvc4_compiler = static_library(
  'vc4_compiler',
  files('compiler/arithmetic.cpp', 'compiler/blend.cpp', 'compiler/combine.cpp', 'compiler/compile.cpp',
        'compiler/emitter.cpp', 'compiler/fragment.cpp', 'compiler/lookups.cpp', 'compiler/registers.cpp',
        'compiler/schedule.cpp', 'compiler/simplify.cpp', 'compiler/translator.cpp', 'compiler/vertex.cpp',
        'offline.cpp'),
  vc4_tables,
  include_directories: includes,
  link_with: [libvc4_hardware, libbackend],
)
offline_compilers += {'vc4': libvc4_compiler}

hardware_drivers += {
  'vc4': static_library(
    'vc4',
    files('binning_list.cpp', 'device.cpp', 'image.cpp', 'program.cpp', 'renderer.cpp', 'uniforms.cpp'),
    vc4_tables,
    include_directories: includes,
    dependencies: libdrm.partial_dependency(compile_args: true),
    link_with: [libgles2_tier, libvc4_compiler],
  ),
}
