gl_sources += files(
  'binding.cpp',
  'compressed.cpp',
  'copy.cpp',
  'get.cpp',
  'image.cpp',
  'internal_format.cpp',
  'parameters.cpp',
  'sampling.cpp',
  'specification.cpp',
  'storage.cpp',
  'upload.cpp',
)
