pipeline_test = executable(
  'pipeline_test',
  files('canvas.cpp', 'commands_test.cpp', 'raster_test.cpp', 'stages_test.cpp', 'tessellator_test.cpp'),
  include_directories: test_includes,
  link_with: libtepui_core,
  dependencies: [gtest, xxhash],
  override_options: test_options,
)
# An emulated program cannot start itself again.
test('cpu pipeline', pipeline_test, protocol: 'gtest', timeout: 120, depends: cpu_modules,
     args: meson.is_cross_build() ? '--gtest_filter=-*PicturesDoNotDepend*' : [])
# In the interpreter, so without the largest cases.
test('cpu pipeline, 16 lanes', pipeline_test, protocol: 'gtest', timeout: 240,
     args: '--gtest_filter=-*Rounds*:*PicturesDoNotDepend*', env: {'TEPUI_DEBUG': 'interpret16'})
# One of the two is the width that this CPU does not use by default.
foreach width : ['avx2', 'avx512']
  test('cpu pipeline, ' + width, pipeline_test, protocol: 'gtest', timeout: 120, depends: cpu_modules,
       args: '--gtest_filter=-*PicturesDoNotDepend*', env: {'TEPUI_DEBUG': width})
endforeach
if llvm.found()
  test('cpu pipeline, without AVX2', pipeline_test, protocol: 'gtest', timeout: 240, depends: cpu_modules,
       args: '--gtest_filter=-*PicturesDoNotDepend*', env: {'TEPUI_DEBUG': 'llvm'})
endif
