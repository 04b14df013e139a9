scene_shaders = []
foreach name : ['pattern.comp', 'torus.frag', 'torus.vert']
  scene_shaders += custom_target(input: name, output: name + '.h',
                                 command: [find_program('glslangValidator'), '-V', '--quiet', '--vn',
                                           name.underscorify(), '@INPUT@', '-o', '@OUTPUT@'])
endforeach
vulkan_scenes = executable('vulkan_scenes', 'device.cpp', 'scenes.cpp', scene_shaders, dependencies: vulkan,
                           override_options: test_options)
