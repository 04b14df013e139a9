libir = static_library(
  'ir',
  files(
    'builder.cpp',
    'clone.cpp',
    'evaluate.cpp',
    'fields.cpp',
    'instr.cpp',
    'op.cpp',
    'rewrite.cpp',
    'shader.cpp',
    'text/lexer.cpp',
    'text/parse.cpp',
    'text/parse_body.cpp',
    'text/print.cpp',
    'type.cpp',
    'validate/images.cpp',
    'validate/operations.cpp',
    'validate/structure.cpp',
  ),
  include_directories: includes,
  link_with: libutil,
)
core_parts += libir
