subdir('pipeline')
subdir('sampler')
