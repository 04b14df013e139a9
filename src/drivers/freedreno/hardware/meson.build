freedreno_tables = []
foreach name : ['descriptors', 'instructions', 'packets', 'registers']
  freedreno_tables += custom_target(input: name + '.table', output: name + '_table.h', command: layout_generator)
endforeach

# What the model shares, so that calibration checks it.
libfreedreno_hardware = static_library(
  'freedreno_hardware',
  files('commands.cpp', 'decoding.cpp', 'disassembly.cpp', 'encoding.cpp', 'formats.cpp', 'hazards.cpp',
        'instruction.cpp', 'layout.cpp', 'registers.cpp'),
  freedreno_tables,
  include_directories: includes,
  override_options: 'optimization=2',
)
