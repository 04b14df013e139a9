libvc4_model = static_library(
  'vc4_model',
  files('alu.cpp', 'fragments.cpp', 'hazards.cpp', 'model.cpp', 'processor.cpp', 'render.cpp', 'texture_unit.cpp',
        'validate_records.cpp', 'validate_shader.cpp', 'validate_submit.cpp', 'vertices.cpp'),
  vc4_tables,
  include_directories: test_includes,
  dependencies: libdrm.partial_dependency(compile_args: true),
  link_with: [libvirtual_gpu, virtual_gpu_core, libvc4_hardware],
  override_options: model_options,
)
test('vc4_model', executable('vc4_model_test', 'checks_test.cpp', vc4_tables, include_directories: test_includes,
                             link_with: libvc4_model, dependencies: [gtest, libdrm],
                             override_options: test_options), protocol: 'gtest')
models += {'vc4': libvc4_model}
