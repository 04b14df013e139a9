spirv_headers = dependency('SPIRV-Headers')
spirv_grammar = spirv_headers.get_variable('includedir') / 'spirv/unified1'

spirv_tables = custom_target(
  input: 'generate_grammar.py',
  output: 'grammar_tables.inc',
  command: [python, '@INPUT@', spirv_grammar, '@OUTPUT@'],
)

libspirv = static_library(
  'spirv',
  files(
    'arithmetic.cpp',
    'binary.cpp',
    'builtins.cpp',
    'capabilities.cpp',
    'composites.cpp',
    'constants.cpp',
    'context.cpp',
    'control_flow.cpp',
    'decorations.cpp',
    'dot_product.cpp',
    'execution_modes.cpp',
    'function.cpp',
    'glsl_std_450.cpp',
    'grammar.cpp',
    'images.cpp',
    'interface.cpp',
    'memory.cpp',
    'pointers.cpp',
    'subgroups.cpp',
    'synchronization.cpp',
    'translate.cpp',
    'types.cpp',
    'variables.cpp',
    'zero_fill.cpp',
  ),
  spirv_tables,
  include_directories: includes,
  dependencies: spirv_headers,
  link_with: [libir, libir_library, liblower],
)
core_parts += libspirv
