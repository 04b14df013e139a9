gl_xml = files('/usr/share/khronos-api/gl.xml')
gl_generator = [python, '-B', files('generate.py'), gl_xml, '@OUTPUT@']
gl_generator_modules = files('conversions.py', 'forwards.py', 'registry.py', 'uniforms.py')

gl_generated = custom_target(
  'gl_registry',
  output: ['types.h', 'api.h', 'tokens.def', 'uniform_functions.def'],
  command: gl_generator,
  depend_files: gl_generator_modules,
)
gl_defined = custom_target(
  'gl_defined',
  input: gl_sources,
  output: 'defined.txt',
  command: [python, files('find_entry_points.py'), '@OUTPUT@', '@INPUT@'],
)
gl_entry_points = custom_target(
  'gl_entry_points',
  output: ['entry_points.def', 'forwards.def'],
  command: gl_generator + ['--defined', gl_defined],
  depend_files: gl_generator_modules,
)
gl_dispatch_sources = files('forwards.cpp', 'stubs.cpp', 'tokens.cpp')
