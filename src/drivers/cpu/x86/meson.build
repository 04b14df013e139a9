cpp.has_header('xbyak/xbyak.h', required: true)

libx86 = static_library(
  'x86',
  files(
    '../routine.cpp',
    'allocate_edge.cpp',
    'allocate_instr.cpp',
    'allocate_join.cpp',
    'allocate_slots.cpp',
    'allocator.cpp',
    'code_memory.cpp',
    'compile.cpp',
    'cpu_features.cpp',
    'encoder.cpp',
    'fold_loads.cpp',
    'liveness.cpp',
    'select_mask.cpp',
    'select_memory.cpp',
    'select_scalar.cpp',
    'select_vector.cpp',
    'selector.cpp',
  ),
  include_directories: includes,
  link_with: [libsimd, libutil],
)
core_parts += libx86
