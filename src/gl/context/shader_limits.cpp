#include "gl/context/shader_limits.h"

#include "gl/context/context.h"
#include "util/bits.h"

#include <algorithm>
#include <bit>

namespace tepui::gl {
namespace {

// A device has no limit for a stage that it lacks.
void take_if_given(int& limit, uint32_t of_device) {
    if (of_device)
        limit = static_cast<int>(of_device);
}

} // namespace

glsl::Limits shader_limits(const Context& context) {
    const hal::Capabilities& device = context.capabilities;
    glsl::Limits limits;
    limits.vertex_attribs = static_cast<int>(std::min(kMaxGenericAttributes, device.max_vertex_attributes));
    // A program may fill both stages.
    limits.vertex_uniform_components = static_cast<int>(device.max_vertex_constants_size / kWordBytes);
    limits.fragment_uniform_components =
        static_cast<int>(device.max_constants_size / kWordBytes) - limits.vertex_uniform_components;
    limits.combined_texture_units = static_cast<int>(std::min(kMaxTextureUnits, device.max_slots));
    limits.fragment_texture_units = std::min<int>(kMaxStageTextureUnits, limits.combined_texture_units);
    limits.vertex_texture_units = std::min<int>(limits.fragment_texture_units, device.max_vertex_textures);
    limits.texture_units = limits.texture_coords = kMaxTextureCoords;
    limits.lights = kMaxLights;
    limits.clip_planes = kMaxClipPlanes;
    limits.varying_components = static_cast<int>(4 * device.max_varying_locations);
    limits.draw_buffers =
        context.profile.knows(GL_MAX_DRAW_BUFFERS) ? static_cast<int>(device.max_color_attachments) : 1;
    limits.samples = limits.image_samples = static_cast<int>(std::bit_floor(device.sample_counts));
    limits.min_gather_offset = -hal::kMaxGatherOffset - 1;
    limits.max_gather_offset = hal::kMaxGatherOffset;
    limits.viewports = static_cast<int>(device.max_viewports);
    limits.uniform_buffer_bindings = kMaxUniformBuffers;
    limits.storage_buffer_bindings = kMaxStorageBuffers;
    limits.atomic_counter_bindings = kMaxCounterBuffers;
    limits.image_units = kMaxImageUnits;
    limits.output_resources = kMaxImageUnits + kMaxStorageBuffers + limits.draw_buffers;
    limits.xfb_buffers = hal::kMaxCaptureBuffers;
    limits.vertex_streams = hal::kMaxStreams;
    limits.patch_vertices = hal::kMaxPatchSize;
    take_if_given(limits.geometry_output_vertices, device.max_geometry_vertices);
    take_if_given(limits.geometry_total_output_components, device.max_geometry_components);
    take_if_given(limits.geometry_invocations, device.max_geometry_invocations);
    take_if_given(limits.tessellation_level, device.max_tessellation_level);
    take_if_given(limits.workgroup_invocations, device.max_workgroup_invocations);
    for (int& count : limits.workgroup_count)
        take_if_given(count, device.max_workgroup_count);
    for (int& size : limits.workgroup_size)
        size = std::min(size, limits.workgroup_invocations);
    return limits;
}

} // namespace tepui::gl
