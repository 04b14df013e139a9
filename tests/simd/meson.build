llvm_mc = find_program('llvm-mc', required: get_option('llvm'))

simd_test = executable(
  'simd_test',
  files(
    'code_memory_test.cpp',
    'execution_test.cpp',
    'optimize_test.cpp',
    'random_program.cpp',
  ),
  is_x86 ? files('allocation_test.cpp', 'encoding_test.cpp') : [],
  cpp_args: '-DLLVM_MC="@0@"'.format(llvm_mc.found() ? llvm_mc.full_path() : ''),
  include_directories: test_includes,
  link_with: libtepui_core,
  dependencies: gtest,
  override_options: test_options,
)
test('simd', simd_test, protocol: 'gtest', depends: cpu_modules, timeout: 120)
