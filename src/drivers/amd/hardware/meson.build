amd_tables = []
foreach name : ['packets', 'registers']
  amd_tables += custom_target(input: name + '.table', output: name + '_table.h', command: layout_generator)
endforeach

# What the model shares, so that calibration checks it.
libamd_hardware = static_library('amd_hardware', files('formats.cpp', 'registers.cpp', 'surface.cpp'), amd_tables,
                                 include_directories: includes, override_options: 'optimization=2')
