libcpu_shader = static_library(
  'cpu_shader',
  files(
    'alu.cpp',
    'compute.cpp',
    'context.cpp',
    'control_flow.cpp',
    'coroutine.cpp',
    'doubles.cpp',
    'lanes.cpp',
    'memory.cpp',
    'offsets.cpp',
    'plan.cpp',
    'resources.cpp',
    'subgroups.cpp',
    'transcendental.cpp',
    'translate.cpp',
    'wide_alu.cpp',
  ),
  include_directories: includes,
  link_with: [libcpu_sampler, libpasses, libx86],
)
core_parts += libcpu_shader
