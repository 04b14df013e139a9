libopt = static_library(
  'opt',
  files(
    'algebra_rules.cpp',
    'apply_algebra.cpp',
    'flatten_branches.cpp',
    'fold_constants.cpp',
    'fuse_multiply_adds.cpp',
    'hoist_invariants.cpp',
    'merge_exits.cpp',
    'number_values.cpp',
    'promote_constant_arrays.cpp',
    'remove_dead_code.cpp',
    'remove_dead_variables.cpp',
    'share_reciprocals.cpp',
    'simplify_control_flow.cpp',
    'simplify_phis.cpp',
    'unroll_loops.cpp',
    'varyings.cpp',
  ),
  include_directories: includes,
  link_with: libanalysis,
)
core_parts += libopt
