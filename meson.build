project(
  'tepui', 'cpp',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0',
  default_options: ['cpp_std=c++20', 'buildtype=release', 'optimization=2', 'b_ndebug=if-release',
                    'warning_level=2', 'cpp_rtti=false'],
)

cpp = meson.get_compiler('cpp')
python = find_program('python3')
with_x11 = 'x11' in get_option('platforms')

add_project_arguments(
  '-DTEPUI_VERSION="@0@"'.format(meson.project_version()),
  '-Wno-missing-field-initializers',
  '-fno-semantic-interposition',
  '-fno-math-errno',
  # Pictures must not depend on where the compiler chose to fuse a multiply and an add.
  '-ffp-contract=off',
  language: 'cpp',
)
if cpp.has_link_argument('-fuse-ld=mold')
  add_project_link_arguments('-fuse-ld=mold', language: 'cpp')
endif

includes = include_directories('include', 'src')
threads = dependency('threads')
xxhash = dependency('libxxhash')
libdrm = dependency('libdrm')

subdir('src')
# It is defined here so that it lies at the top of the build folder.
tepui_run = executable('tepui-run', 'src/tools/run.cpp', include_directories: includes, link_with: libtepui_core,
                       cpp_args: winsys_defines, link_args: own_libstdcxx, link_depends: tepui_drivers,
                       kwargs: installed)
subdir('install')
if get_option('tests')
  subdir('tests')
endif
