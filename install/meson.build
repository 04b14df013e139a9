# What makes the system's loaders find the private folder. docs/installing.md lists the result.
libdir = get_option('prefix') / get_option('libdir')
datadir = get_option('prefix') / get_option('datadir')

# For tepui-run: these name the libraries beside them, wherever that is.
install_data('../src/egl/tepui_egl.json', vulkan_manifest, install_dir: private_folder)

# libglvnd does not look under /usr/local, and takes the first vendor that answers: so the name comes after the
# 50_mesa.json of its own folder.
glvnd_datadir = get_option('prefix') == '/usr/local' ? '/usr/share' : datadir
configure_file(
  input: 'egl_vendor.json.in',
  output: '60_tepui.json',
  configuration: {'FOLDER': private_folder},
  install_dir: glvnd_datadir / 'glvnd/egl_vendor.d',
)
configure_file(
  input: '../src/vulkan/tepui_icd.json.in',
  output: 'tepui_icd.@0@.json'.format(host_machine.cpu_family()),
  configuration: {'FOLDER': private_folder, 'API_VERSION': vulkan_api_version},
  install_dir: datadir / 'vulkan/icd.d',
)

if with_x11
  install_symlink('libGLX_tepui.so.0', pointing_to: 'tepui/libGLX_tepui.so.0', install_dir: libdir)
endif
if 'gbm' in get_option('platforms')
  install_symlink('tepui_gbm.so', pointing_to: '../tepui/tepui_gbm.so', install_dir: libdir / 'gbm')
endif
foreach program : ['tepui-run', 'tepui-info']
  install_symlink(program, pointing_to: private_folder / program, install_dir: get_option('bindir'))
endforeach
install_data('../docs/configuration.md', '../docs/installing.md', install_dir: datadir / 'doc/tepui')
install_data('../LICENSE', rename: 'copyright', install_dir: datadir / 'doc/tepui')
