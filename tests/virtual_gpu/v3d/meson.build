libv3d_model = static_library(
  'v3d_model',
  files('arithmetic.cpp', 'binner.cpp', 'code.cpp', 'compute.cpp', 'control_list.cpp', 'formatting_unit.cpp',
        'fragment_thread.cpp', 'fragments.cpp', 'lookup.cpp', 'model.cpp', 'renderer.cpp', 'texture_unit.cpp',
        'thread.cpp', 'tile_buffer.cpp', 'vertices.cpp'),
  v3d_tables,
  include_directories: test_includes,
  link_with: [libvirtual_gpu, virtual_gpu_core, libv3d_hardware],
  override_options: model_options,
)
models += {'v3d': libv3d_model}
test('v3d_model', executable('v3d_model_test', 'checks_test.cpp', v3d_tables, include_directories: test_includes,
                             link_with: libv3d_model, dependencies: [gtest, libdrm], override_options: test_options),
     protocol: 'gtest')
v3d_probes = executable('v3d_probes', 'probes.cpp', dependencies: [dependency('egl'), dependency('glesv2')],
                        override_options: test_options)
v3d_driver_test = executable('v3d_driver_test', 'driver_test.cpp', include_directories: test_includes,
                             dependencies: [gtest, dependency('egl'), dependency('opengl')],
                             override_options: test_options)
