libgpu_base = static_library('gpu_base', files('jobs.cpp', 'kernel_device.cpp', 'primitive_lists.cpp'),
                             include_directories: includes)
