libdevice = static_library('device', files('device.cpp'), include_directories: includes)
core_parts += libdevice
