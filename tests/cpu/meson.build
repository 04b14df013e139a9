subdir('pipeline')
