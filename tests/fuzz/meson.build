has_libfuzzer = '-fsanitize=fuzzer-no-link' in get_option('cpp_args')
fuzzer = executable(
  'fuzzer',
  files('../../src/tools/compile_routine.cpp', 'main.cpp', 'spirv_mutator.cpp', 'targets.cpp'),
  cpp_args: has_libfuzzer ? '-DTEPUI_LIBFUZZER' : [],
  link_args: has_libfuzzer ? '-fsanitize=fuzzer' : [],
  include_directories: test_includes,
  link_with: [libarb, libglsl, liblinker, libspirv, libcpu_shader],
  dependencies: xxhash,
  override_options: test_options,
)
test('fuzz_inputs', python, args: [files('fuzz.py'), '--replay', fuzzer], timeout: 300)
