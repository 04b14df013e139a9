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
