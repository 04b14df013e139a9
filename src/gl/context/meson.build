gl_sources += files('error.cpp')
