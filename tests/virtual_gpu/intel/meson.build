libintel_model = static_library(
  'intel_model',
  files('arithmetic.cpp', 'capture.cpp', 'command_streamer.cpp', 'compute.cpp', 'data_port.cpp', 'draw.cpp',
        'fragment_output.cpp', 'fragments.cpp', 'geometry.cpp', 'machine.cpp', 'model.cpp', 'operands.cpp',
        'program.cpp', 'rules.cpp', 'sampler.cpp', 'surface.cpp', 'targets.cpp', 'thread.cpp', 'vertex_fetch.cpp'),
  intel_tables,
  include_directories: test_includes,
  dependencies: libdrm.partial_dependency(compile_args: true),
  link_with: [libvirtual_gpu, virtual_gpu_core, libintel_hardware],
  override_options: model_options,
)
test('intel_model', executable('intel_model_test', 'checks_test.cpp', intel_tables, include_directories: test_includes,
                               link_with: [libintel_model, libintel_compiler], dependencies: [gtest, libdrm],
                               override_options: test_options), protocol: 'gtest')
models += {'intel': libintel_model}
