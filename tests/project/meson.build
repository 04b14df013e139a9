foreach name : ['commands', 'layering']
  test(name, python, args: files(name + '_test.py'))
endforeach
