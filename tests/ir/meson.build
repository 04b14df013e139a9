ir_tests = executable(
  'ir_tests',
  files('interpret_test.cpp', 'text_test.cpp', 'tool_test.cpp'),
  cpp_args: ['-DSHADER_DIR="@0@"'.format(meson.current_source_dir() / 'shaders'),
             '-DTEPUI_COMPILE="@0@"'.format(tepui_compile.full_path())],
  include_directories: test_includes,
  link_with: libir,
  dependencies: gtest,
  override_options: test_options,
)
test('ir', ir_tests, protocol: 'gtest', depends: tepui_compile)

shader_code_tests = executable(
  'shader_code_tests',
  files(
    'arithmetic_test.cpp',
    'memory_test.cpp',
    'random/control_flow.cpp',
    'random/dice.cpp',
    'random/estimates.cpp',
    'random/pool.cpp',
    'random/run.cpp',
    'random/statements.cpp',
    'random/world.cpp',
    'random_test.cpp',
  ),
  include_directories: test_includes,
  link_with: [libcpu_shader, libpasses],
  dependencies: [gtest, xxhash],
  override_options: test_options,
)
test('shader_code', shader_code_tests, protocol: 'gtest', timeout: 120)
