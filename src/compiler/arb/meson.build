libarb = static_library(
  'arb',
  files('bindings.cpp', 'declarations.cpp', 'instructions.cpp', 'tokens.cpp', 'translate.cpp'),
  include_directories: includes,
  link_with: libir_library,
)
gl_parts += libarb
