libgpu_base = static_library('gpu_base', files('jobs.cpp', 'kernel_device.cpp'), include_directories: includes)
