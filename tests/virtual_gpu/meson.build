# It is preloaded into programs that have no sanitizer.
virtual_gpu_shim = shared_module('virtual_gpu_shim', 'shim/shim.cpp', dependencies: cpp.find_library('dl'),
                                 cpp_args: ['-fno-exceptions', '-fno-sanitize=all'])

# Models draw every pixel of a test, so they are optimised in any build.
model_options = ['optimization=2']
libvirtual_gpu = static_library(
  'virtual_gpu',
  files('host/fault.cpp', 'host/kernel.cpp', 'host/memory.cpp', 'host/sync_ioctls.cpp', 'host/usage.cpp'),
  include_directories: test_includes,
  dependencies: libdrm.partial_dependency(compile_args: true),
  link_with: libutil,
  override_options: model_options,
)

subdir('core')

# The folder NAME defines `const Gpu NAME_gpu`, and adds its library to this.
models = {}
subdir('vc4')
subdir('lima')
subdir('intel')
subdir('amd')
subdir('v3d')
subdir('freedreno')

model_list = ''
model_libraries = []
foreach name, library : models
  model_list += 'X(@0@) '.format(name)
  model_libraries += library
endforeach
virtual_gpu = executable(
  'virtual-gpu',
  files('host/connection.cpp', 'host/main.cpp'),
  cpp_args: ['-DTEPUI_MODELS=' + model_list, '-DTEPUI_MODELS_FOLDER="@0@"'.format(meson.current_source_dir())],
  include_directories: test_includes,
  link_with: [libvirtual_gpu, model_libraries],
  link_depends: virtual_gpu_shim,
  override_options: test_options,
)

if 'intel' in get_option('drivers')
  intel_driver_test = executable('intel_driver_test', 'intel/driver_test.cpp', include_directories: test_includes,
                                 dependencies: [gtest, dependency('egl'), dependency('opengl')],
                                 override_options: test_options)
  test('intel_driver', tepui_run, depends: virtual_gpu, timeout: 120, args: ['--gpu', 'intel', intel_driver_test])
endif

# A test for each driver that is built, which needs no more than its model.
gpu_draw_test = executable('gpu_draw_test', 'draw_test.cpp', 'raster_test.cpp', 'failure_test.cpp',
                           include_directories: test_includes,
                           dependencies: [gtest, dependency('egl'), dependency('opengl')],
                           override_options: test_options)
# Each GPU has limits of its own.
left_out = {
  'vc4': 'Mali400.*',
  'lima': 'Gpu.RefusesToLink*',
}
draw_tests = {}
foreach name, library : hardware_drivers
  if name in get_option('drivers')
    cases = '--gtest_filter=-' + left_out.get(name, 'Mali400.*:Gpu.RefusesToLink*')
    draw_tests += {name: ['--gpu', name, gpu_draw_test, cases]}
    test(name + '_draw', tepui_run, args: draw_tests[name], depends: virtual_gpu, timeout: 120)
  endif
endforeach
if 'lima' in get_option('drivers')
  test('lima_probes', tepui_run, depends: virtual_gpu, args: ['--gpu', 'lima', lima_probes])
endif
if 'freedreno' in hardware_drivers and 'freedreno' in get_option('drivers')
  test('freedreno_probes', tepui_run, depends: virtual_gpu, timeout: 120, args: ['--gpu', 'freedreno', freedreno_probes])
endif
if 'amd' in hardware_drivers and 'amd' in get_option('drivers')
  amd_draw_test = executable('amd_draw_test', 'amd/draw_test.cpp', include_directories: test_includes,
                             dependencies: [gtest, dependency('egl'), dependency('opengl')],
                             override_options: test_options)
  test('amd_geometry', tepui_run, depends: virtual_gpu, timeout: 120, args: ['--gpu', 'amd', amd_draw_test])
  if llvm_mc.found()
    test('amd_decoder', python, depends: virtual_gpu, timeout: 120,
         args: [files('amd/decoder_test.py'), llvm_mc.full_path(), tepui_run, draw_tests['amd']])
  endif
endif

if 'v3d' in hardware_drivers and 'v3d' in get_option('drivers')
  test('v3d_probes', tepui_run, depends: virtual_gpu, timeout: 120, args: ['--gpu', 'v3d', v3d_probes])
  test('v3d_driver', tepui_run, depends: virtual_gpu, timeout: 120, args: ['--gpu', 'v3d', v3d_driver_test],
       env: {'TEPUI_DEBUG': 'code'})
endif

subdir('vulkan_scenes')
# The Vulkan tests that need a feature which every GPU's driver lacks, and which each one does.
all_lack = ['*FollowsAnAddress', '*Tessellated*', '*AdvancedBlends*', '*ABinarySemaphorePasses*', '*ATemporaryImport*']
mobile_lack = ['*AConditionSkips*', '*PastTheirBufferAreZero', '*CountsTheDraws']
vulkan_drivers = {
  'intel': ['*AfterTheirSetIsBound', '*CountsTheDraws'],
  'amd': ['*AfterTheirSetIsBound'],
  'v3d': mobile_lack + ['*ASubpassReadsTheOneBefore'],
  'freedreno': mobile_lack + ['*AfterTheirSetIsBound'],
}
foreach name, lacks : vulkan_drivers
  if name in hardware_drivers and name in get_option('drivers')
    test(name + '_vulkan', tepui_run, depends: virtual_gpu, timeout: 120,
         args: ['--gpu', name, vulkan_tests, '--gtest_filter=-' + ':'.join(all_lack + lacks)])
    test(name + '_scenes', python, depends: virtual_gpu, timeout: 120,
         args: [files('vulkan_scenes/compare_test.py'), tepui_run, name, vulkan_scenes])
  endif
endforeach
