subdir('shader')
libamd_model = static_library(
  'amd_model',
  files('commands.cpp', 'compute.cpp', 'device_info.cpp', 'draw.cpp', 'engine.cpp', 'geometry_shader.cpp',
        'model.cpp', 'pixels.cpp', 'targets.cpp', 'vertices.cpp'),
  amd_shader_core, amd_encodings, amd_tables,
  include_directories: test_includes,
  dependencies: libdrm.partial_dependency(compile_args: true),
  link_with: [libvirtual_gpu, virtual_gpu_core, libamd_hardware],
  override_options: model_options,
)
test('amd_model', executable('amd_model_test', 'checks_test.cpp', amd_tables, amd_encodings,
                             include_directories: test_includes, link_with: libamd_model,
                             dependencies: [gtest, libdrm], override_options: test_options), protocol: 'gtest')
models += {'amd': libamd_model}
