target_list = ''
target_libraries = []
foreach name, library : offline_compilers
  target_list += 'X(@0@) '.format(name)
  target_libraries += library
endforeach
tepui_compile = executable(
  'tepui-compile',
  files('compile.cpp', 'compile_input.cpp', 'compile_routine.cpp', 'compile_target.cpp'),
  cpp_args: '-DTEPUI_TARGETS=' + target_list,
  include_directories: includes,
  link_with: [libglsl, liblinker, libspirv, libcpu_shader, target_libraries],
)
tepui_info = executable('tepui-info', 'info.cpp', include_directories: includes, link_with: libtepui_core,
                        link_args: own_libstdcxx, kwargs: installed)

# What the loaders open. A test of an API depends on these, and runs in the environment that tepui-run sets.
tepui_drivers = [libegl_tepui, egl_manifest, libglx_tepui, libgbm_tepui, libvulkan_tepui, plugins, cpu_modules,
                 window_system_modules]
tepui_env = environment({
  'TEPUI_CONFIG': '',
  '__EGL_VENDOR_LIBRARY_FILENAMES': egl_manifest.full_path(),
  '__GLX_VENDOR_LIBRARY_NAME': 'tepui',
  'VK_DRIVER_FILES': meson.project_build_root() / 'src/vulkan/tepui_icd.json',
  'VK_ICD_FILENAMES': meson.project_build_root() / 'src/vulkan/tepui_icd.json',
  'TEPUI_SHADER_CACHE_DIR': meson.project_build_root() / 'shader-cache',
})
tepui_env.prepend('LD_LIBRARY_PATH', meson.project_build_root() / 'src/egl', meson.project_build_root() / 'src/glx')
