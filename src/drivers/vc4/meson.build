vc4_tables = []
foreach name : ['packets', 'qpu']
  vc4_tables += custom_target(input: name + '.table', output: name + '_table.h', command: layout_generator)
endforeach

# What the model shares, so that calibration checks it.
libvc4_hardware = static_library('vc4_hardware', files('qpu.cpp', 'tiling.cpp'), vc4_tables,
                                 include_directories: includes, override_options: 'optimization=2')
