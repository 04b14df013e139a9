gl_sources += files('label.cpp', 'output.cpp')
