libfreedreno_model = static_library(
  'freedreno_model',
  files('blitter.cpp', 'commands.cpp', 'compute.cpp', 'data_commands.cpp', 'draw.cpp', 'draw_commands.cpp',
        'engine.cpp', 'fragments.cpp', 'model.cpp',
        'shader/arithmetic.cpp', 'shader/image.cpp', 'shader/lookups.cpp', 'shader/memory.cpp', 'shader/program.cpp',
        'shader/stage.cpp', 'shader/wave.cpp', 'surface.cpp', 'targets.cpp', 'tile_transfers.cpp', 'vertices.cpp'),
  freedreno_tables,
  include_directories: test_includes,
  link_with: [libvirtual_gpu, virtual_gpu_core, libformat, libfreedreno_hardware],
  override_options: model_options,
)
models += {'freedreno': libfreedreno_model}
freedreno_probes = executable('freedreno_probes', 'probes.cpp', dependencies: [dependency('egl'), dependency('glesv2')],
                              override_options: test_options)

freedreno_model_test = executable('freedreno_model_test', 'checks_test.cpp', freedreno_tables,
                                  include_directories: test_includes, dependencies: [gtest, libdrm],
                                  link_with: [libfreedreno_model, hardware_drivers['freedreno']],
                                  override_options: test_options)
test('freedreno_model', freedreno_model_test, protocol: 'gtest')
test('freedreno_compiler', python, args: [files('compiler_test.py'), tepui_compile.full_path()], depends: tepui_compile)
