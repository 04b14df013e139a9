intel_tables = []
foreach name : ['packets', 'state', 'eu']
  intel_tables += custom_target(input: name + '.table', output: name + '_table.h', command: layout_generator)
endforeach

# What the model shares, so that calibration checks it.
libintel_hardware = static_library(
  'intel_hardware',
  files('commands.cpp', 'compaction.cpp', 'disassembly.cpp', 'encoding.cpp', 'formats.cpp', 'layout.cpp'),
  intel_tables,
  include_directories: includes,
  override_options: 'optimization=2',
)
