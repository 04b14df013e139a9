v3d_tables = []
foreach name : ['packets', 'state', 'qpu']
  v3d_tables += custom_target(input: name + '.table', output: name + '_table.h', command: layout_generator)
endforeach

# What the model shares, so that calibration checks it.
libv3d_hardware = static_library(
  'v3d_hardware',
  files('control_list.cpp', 'disassembly.cpp', 'encoding.cpp', 'formats.cpp', 'instruction.cpp', 'tiling.cpp'),
  v3d_tables,
  include_directories: includes,
  override_options: 'optimization=2',
)
