gtest = dependency('gtest', main: true)
test_includes = [includes, include_directories('.')]
# Tests spend their time in the product's code, so their own is compiled quickly.
test_options = ['optimization=0']

foreach area : ['util', 'format', 'ir', 'passes', 'glsl', 'arb', 'spirv', 'linker', 'simd', 'cpu', 'gl',
                'vulkan', 'virtual_gpu', 'winsys', 'drm', 'gles2_tier', 'bench', 'project', 'guest', 'install', 'fuzz']
  subdir(area)
endforeach
