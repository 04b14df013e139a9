# Each folder adds its static library to the shared library that holds it.
core_parts = []
gl_parts = []

# We load into programs that bring their own libstdc++, and our workers may outlive a dlclose.
# A sanitizer replaces operator new, which a private copy would not see.
own_libstdcxx = get_option('b_sanitize') == 'none' ? ['-static-libstdc++', '-Wl,--exclude-libs,libstdc++.a'] : []
guest_link_args = own_libstdcxx + ['-Wl,-z,nodelete', '-Wl,-Bsymbolic']
# The shader cache and program binaries tell builds apart by their ids.
private_link_args = guest_link_args + ['-Wl,--build-id',
                                       '-Wl,--version-script=' + meson.current_source_dir() / 'private.map']
# Meson lets a module leave symbols undefined, which only a sanitizer's need to be.
module_link_args = guest_link_args + (get_option('b_lundef') ? '-Wl,--no-undefined' : [])
plugin_exports = '-Wl,--version-script=' + meson.current_source_dir() / 'plugin.map'

# A plug-in that needs LLVM holds a hidden copy of the parts that it uses, so it never meets the host's.
llvm = dependency('', required: false)
llvm_config = find_program('llvm-config-19', 'llvm-config', version: ['>= 19', '< 20'], required: get_option('llvm'))
if llvm_config.found()
  llvm_archives = run_command(llvm_config, '--link-static', '--libfiles', 'passes', 'native', 'amdgpu', check: true)
  llvm = declare_dependency(
    compile_args: ['-isystem', run_command(llvm_config, '--includedir', check: true).stdout().strip()],
    link_args: llvm_archives.stdout().split() + ['-lz', '-lzstd', '-Wl,--gc-sections'],
  )
endif

# Everything is installed in one folder, which works wherever it is moved. install/ points the system at it.
private_folder = get_option('prefix') / get_option('libdir') / 'tepui'
installed = {'install': true, 'install_dir': private_folder, 'install_rpath': '$ORIGIN:' + private_folder}

subdir('util')
subdir('format')
subdir('compiler')
subdir('meta')
subdir('drivers/cpu')
subdir('drm')
subdir('device')
subdir('winsys')

libtepui_core = shared_library('tepui_core', link_whole: core_parts, link_args: private_link_args, kwargs: installed)

# A hardware driver's folder adds its static library here. Each becomes a plug-in.
hardware_drivers = {}
# And here the library that has its compile_offline, for tepui-compile.
offline_compilers = {}
subdir('drivers/gpu_base')
subdir('drivers/gles2_tier')
subdir('drivers/vulkan_tier')
subdir('drivers/vc4')
subdir('drivers/lima')
subdir('drivers/amd')
subdir('drivers/intel')
subdir('drivers/v3d')
subdir('drivers/freedreno')

plugins = []
foreach name, library : hardware_drivers
  if name in get_option('drivers')
    plugins += shared_module('tepui_' + name, link_whole: library, link_with: libtepui_core,
                             link_args: module_link_args + plugin_exports, kwargs: installed)
  endif
endforeach

cpu_modules = []
foreach name, parts : cpu_plugins
  cpu_modules += shared_module('tepui_' + name, include_directories: includes, link_with: libtepui_core,
                               link_args: module_link_args + plugin_exports,
                               kwargs: parts + installed)
endforeach

window_system_modules = []
foreach name, library : window_systems
  window_system_modules += shared_module('tepui_' + name, link_whole: library, link_with: libtepui_core,
                                         link_args: module_link_args + window_system_exports,
                                         kwargs: installed)
endforeach

subdir('linker')
subdir('gl')

libtepui_gl = shared_library('tepui_gl', link_whole: gl_parts, link_with: libtepui_core,
                             link_args: private_link_args, kwargs: installed)

subdir('gbm')
subdir('gl_winsys')
subdir('egl')
subdir('glx')
subdir('vulkan')
subdir('tools')
