gl_sources += files('transform_feedback.cpp')
