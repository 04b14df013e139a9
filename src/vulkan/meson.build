vulkan = dependency('vulkan')
vulkan_headers = vulkan.partial_dependency(compile_args: true, includes: true)
vulkan_registry = vulkan.get_variable('prefix') / 'share/vulkan/registry/vk.xml'

vulkan_sources = files(
  'abilities.cpp',
  'commands/binding.cpp',
  'commands/capture.cpp',
  'commands/command_buffer.cpp',
  'commands/command_pool.cpp',
  'commands/draw.cpp',
  'commands/dynamic_state.cpp',
  'commands/foreign_state.cpp',
  'commands/query.cpp',
  'commands/render_pass.cpp',
  'commands/rendering.cpp',
  'commands/replay.cpp',
  'commands/synchronization.cpp',
  'commands/transfer.cpp',
  'commands/transient_samples.cpp',
  'descriptor/pool.cpp',
  'descriptor/set.cpp',
  'descriptor/set_layout.cpp',
  'descriptor/update_template.cpp',
  'device.cpp',
  'device_group.cpp',
  'entry_points.cpp',
  'extensions.cpp',
  'features.cpp',
  'format.cpp',
  'instance.cpp',
  'limits.cpp',
  'object.cpp',
  'pass/framebuffer.cpp',
  'pass/render_pass.cpp',
  'physical_device.cpp',
  'pipeline/cache.cpp',
  'pipeline/executables.cpp',
  'pipeline/graphics_pipeline.cpp',
  'pipeline/graphics_state.cpp',
  'pipeline/layout.cpp',
  'pipeline/pipeline.cpp',
  'pipeline/program.cpp',
  'pipeline/resource_types.cpp',
  'pipeline/runtime_constants.cpp',
  'pipeline/shader_module.cpp',
  'pipeline/stage_compiler.cpp',
  'pipeline/state_pieces.cpp',
  'pipeline/ycbcr_sampling.cpp',
  'private_data.cpp',
  'properties.cpp',
  'queue.cpp',
  'resource/buffer.cpp',
  'resource/external_memory.cpp',
  'resource/image.cpp',
  'resource/image_view.cpp',
  'resource/memory.cpp',
  'resource/query_pool.cpp',
  'resource/sampler.cpp',
  'resource/ycbcr_conversion.cpp',
  'sync/event.cpp',
  'sync/fence.cpp',
  'sync/payload.cpp',
  'sync/semaphore.cpp',
  'sync/stages.cpp',
  'timestamps.cpp',
  'wsi/surface.cpp',
  'wsi/swapchain.cpp',
)
vulkan_needs = [vulkan_headers, winsys, threads, xxhash]
vulkan_platforms = []
if with_x11
  vulkan_sources += files('wsi/x11.cpp')
  vulkan_platforms += ['xcb', 'xlib']
endif
if 'wayland' in get_option('platforms')
  vulkan_sources += files('wsi/wayland.cpp')
  vulkan_platforms += 'wayland'
endif

vulkan_tables = custom_target(
  input: ['generate_tables.py', vulkan_registry, 'extensions.txt', '../format/formats.def'],
  output: ['vk_commands.inc', 'vk_extensions.inc', 'vk_features.inc', 'vk_formats.inc', 'vk_functions.inc',
           'vk_planar.inc', 'vk_promoted.inc', 'vk_structures.inc', 'vk_versions.inc'],
  depend_files: 'offers.py',
  command: [python, '-B', '@INPUT@', '@OUTDIR@', vulkan_platforms],
)

libvulkan_tepui = shared_library(
  'vulkan_tepui',
  vulkan_sources, vulkan_tables,
  include_directories: includes,
  dependencies: vulkan_needs,
  link_with: libtepui_core,
  link_args: guest_link_args + ['-Wl,--version-script=' + meson.current_source_dir() / 'icd.map'],
  kwargs: installed,
)

vulkan_api_version = '1.3.' + vulkan.version().split('.')[2]
vulkan_manifest = configure_file(
  input: 'tepui_icd.json.in',
  output: 'tepui_icd.json',
  configuration: {'FOLDER': '.', 'API_VERSION': vulkan_api_version},
)
