pipeline_test = executable(
  'pipeline_test',
  files('canvas.cpp', 'commands_test.cpp', 'raster_test.cpp', 'stages_test.cpp', 'tessellator_test.cpp'),
  include_directories: test_includes,
  link_with: core_parts,
  dependencies: [gtest, xxhash],
  override_options: test_options,
)
test('cpu pipeline', pipeline_test, protocol: 'gtest', timeout: 120)
# In the interpreter, so without the largest cases.
test('cpu pipeline, 16 lanes', pipeline_test, protocol: 'gtest', timeout: 240,
     args: '--gtest_filter=-*Rounds*:*ThreadCount*', env: {'TEPUI_DEBUG': 'interpret16'})
test('cpu pipeline, 16 lanes as machine code', pipeline_test, protocol: 'gtest', timeout: 120,
     env: {'TEPUI_DEBUG': 'avx512'})
