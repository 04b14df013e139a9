amd_encodings = custom_target(input: 'encodings.table', output: 'encodings_table.h', command: layout_generator)
amd_shader_core = files('accesses.cpp', 'buffers.cpp', 'images.cpp', 'lanes.cpp', 'programs.cpp', 'scalar.cpp',
                        'shared_memory.cpp', 'vector.cpp', 'vector_operations.cpp', 'wave.cpp')
