# Debian has xbyak only for x86.
x86_sources = files('absent.cpp')
if is_x86
  cpp.has_header('xbyak/xbyak.h', required: true)
  x86_sources = files(
    'allocate_edge.cpp',
    'allocate_instr.cpp',
    'allocate_join.cpp',
    'allocate_slots.cpp',
    'allocator.cpp',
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
  )
endif

libx86 = static_library(
  'x86',
  files('../code_memory.cpp', '../machine_code.cpp', '../routine.cpp'),
  x86_sources,
  include_directories: includes,
  link_with: [libsimd, libutil],
)
core_parts += libx86
