plugin_names = ''
foreach name : get_option('drivers')
  plugin_names += name == 'cpu' ? '' : '"@0@",'.format(name)
endforeach
libdevice = static_library('device', files('device.cpp', 'plugins.cpp'), include_directories: includes,
                           cpp_args: '-DTEPUI_PLUGINS=' + plugin_names)
core_parts += libdevice
