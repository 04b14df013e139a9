liblima_model = static_library(
  'lima_model',
  files('draw.cpp', 'features.cpp', 'fragment_code.cpp', 'fragment_job.cpp', 'fragment_processor.cpp', 'list_builder.cpp',
        'model.cpp', 'texture_unit.cpp', 'vertex_commands.cpp', 'vertex_processor.cpp'),
  lima_tables,
  include_directories: test_includes,
  link_with: [libvirtual_gpu, virtual_gpu_core, libformat],
  override_options: model_options,
)
test('lima_model', executable('lima_model_test', 'checks_test.cpp', lima_tables, include_directories: test_includes,
                              link_with: liblima_model, dependencies: [gtest, libdrm],
                              override_options: test_options), protocol: 'gtest')
lima_probes = executable('lima_probes', 'probes.cpp', dependencies: [dependency('egl'), dependency('glesv2')],
                         override_options: test_options)
models += {'lima': liblima_model}
