subdir('hardware')
