llvm_mc = find_program('llvm-mc', required: get_option('llvm'))

simd_test = executable(
  'simd_test',
  files(
    'allocation_test.cpp',
    'code_memory_test.cpp',
    'encoding_test.cpp',
    'execution_test.cpp',
    'optimize_test.cpp',
    'random_program.cpp',
  ),
  cpp_args: '-DLLVM_MC="@0@"'.format(llvm_mc.found() ? llvm_mc.full_path() : ''),
  include_directories: test_includes,
  link_with: [libx86, libsimd, libutil],
  dependencies: gtest,
  override_options: test_options,
)
test('simd', simd_test, protocol: 'gtest', timeout: 120)
