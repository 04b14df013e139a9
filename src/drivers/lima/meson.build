lima_tables = []
foreach name : ['commands', 'instructions']
  lima_tables += custom_target(input: name + '.table', output: name + '_table.h', command: layout_generator)
endforeach

liblima_compiler = static_library(
  'lima_compiler',
  files(
    'compiler/compile.cpp',
    'compiler/disassemble.cpp',
    'compiler/expand_arithmetic.cpp',
    'compiler/fragment/allocate.cpp',
    'compiler/fragment/bundle.cpp',
    'compiler/fragment/emitter.cpp',
    'compiler/fragment/encode.cpp',
    'compiler/fragment/program.cpp',
    'compiler/fragment/select_operations.cpp',
    'compiler/fragment/simplify.cpp',
    'compiler/indexed_constants.cpp',
    'compiler/logic_op.cpp',
    'compiler/uniforms.cpp',
    'compiler/vertex/block_scheduler.cpp',
    'compiler/vertex/bundle.cpp',
    'compiler/vertex/schedule.cpp',
    'compiler/vertex/select_operations.cpp',
    'compiler/window_transforms.cpp',
    'shaders.cpp',
  ),
  lima_tables,
  include_directories: includes,
  link_with: libbackend,
)
offline_compilers += {'lima': liblima_compiler}

hardware_drivers += {'lima': static_library(
  'lima',
  files('device.cpp', 'draw.cpp', 'formats.cpp', 'image.cpp', 'job_memory.cpp', 'node.cpp', 'program.cpp',
        'render_state.cpp', 'renderer.cpp', 'textures.cpp'),
  lima_tables,
  include_directories: includes,
  dependencies: libdrm.partial_dependency(compile_args: true),
  link_with: [liblima_compiler, libgles2_tier],
)}
