libtepui_drm = static_library('tepui_drm', files('node.cpp', 'sync_object.cpp'), include_directories: includes,
                              dependencies: libdrm)
core_parts += libtepui_drm
