#include "drivers/cpu/command/graphics_state.h"

#include "drivers/cpu/geometry/topology.h"
#include "util/bits.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace tepui::cpu {

namespace {

constexpr int64_t kFarthestPixel = 1 << 20;

int32_t clamp_pixel(int64_t coordinate) {
    return static_cast<int32_t>(std::clamp(coordinate, -kFarthestPixel, kFarthestPixel));
}

// The first pixel whose centre is not before the coordinate.
int32_t pixel_from(float coordinate) {
    const float limit = kFarthestPixel;
    return static_cast<int32_t>(std::ceil(std::fmin(std::fmax(coordinate - 0.5f, -limit), limit)));
}

Box viewport_box(const hal::Viewport& viewport) {
    const float other_y = viewport.y + viewport.height;
    return {pixel_from(viewport.x), pixel_from(std::min(viewport.y, other_y)),
            pixel_from(viewport.x + viewport.width), pixel_from(std::max(viewport.y, other_y))};
}

ViewportTransform viewport_transform(const hal::Viewport& viewport, bool depth_zero_to_one) {
    const float depth_range = viewport.max_depth - viewport.min_depth;
    const float depth_scale = depth_zero_to_one ? depth_range : depth_range / 2;
    const float depth_offset = depth_zero_to_one ? viewport.min_depth : viewport.min_depth + depth_scale;
    return {{viewport.width / 2, viewport.height / 2, depth_scale},
            {viewport.x + viewport.width / 2, viewport.y + viewport.height / 2, depth_offset}};
}

hal::AttachmentBlend effective_blend(const hal::BlendState& blend, unsigned attachment,
                                     const FormatInfo& format) {
    const hal::AttachmentBlend& state = blend.attachments[attachment];
    uint8_t present = 0;
    for (unsigned channel = 0; channel < format.color.size(); ++channel)
        present |= (format.color[channel].bits != 0) << channel;
    const uint8_t written = state.write_mask & present;
    const bool blends = state.enabled && written && !blend.logic_op && !format.is_integer();
    const bool is_copy = state.color == hal::BlendEquation{} && state.alpha == hal::BlendEquation{} &&
                         state.advanced == hal::AdvancedBlend::None;

    hal::AttachmentBlend effective = blends && !is_copy ? state : hal::AttachmentBlend{};
    effective.write_mask = written == present ? 0xf : written;
    return effective;
}

StencilKey stencil_key(const hal::StencilFace& face) {
    if (!face.write_mask)
        return {face.compare};
    return {face.compare, face.fail, face.depth_fail, face.pass};
}

AttributeStream attribute_stream(const hal::VertexAttribute& attribute, const hal::VertexBuffer& buffer) {
    const uint64_t end = uint64_t{attribute.offset} + describe(attribute.format).block_bytes;
    const uint64_t size = std::min<uint64_t>(buffer.range.size, INT32_MAX);
    if (!buffer.range.memory || size < end)
        return {kZeroAttribute, 0, 0, 0, 0};
    const uint32_t last = buffer.stride ? static_cast<uint32_t>(size - end) / buffer.stride : UINT32_MAX;
    return {address_of(buffer.range) + attribute.offset, buffer.stride, buffer.first_vertex, last,
            buffer.divisor};
}

void set_depth_limits(FragmentConstants& constants, const GraphicsState& state, const hal::Viewport& viewport,
                      bool stores_floats) {
    const bool is_unrestricted = stores_floats && state.raster.depth_unrestricted;
    const float lowest = is_unrestricted ? -FLT_MAX : 0;
    const float highest = is_unrestricted ? FLT_MAX : 1;
    const auto [low, high] = state.raster.depth_clamp ? std::minmax(viewport.min_depth, viewport.max_depth)
                                                      : std::minmax(lowest, highest);
    constants.min_depth = std::clamp(low, lowest, highest);
    constants.max_depth = std::clamp(high, lowest, highest);
    // A bound past all that can be stored stays so, and still fits the attachment's integers.
    constants.min_depth_bound = std::clamp(state.depth_stencil.min_depth_bound, lowest - 1, highest + 1);
    constants.max_depth_bound = std::clamp(state.depth_stencil.max_depth_bound, lowest - 1, highest + 1);
}

} // namespace

Box to_box(const hal::Rect& rect) {
    return {clamp_pixel(rect.x), clamp_pixel(rect.y), clamp_pixel(int64_t{rect.x} + rect.width),
            clamp_pixel(int64_t{rect.y} + rect.height)};
}

Flags<hal::PolygonMode> GraphicsState::drawn_modes() const {
    const unsigned corners = vertices_per_primitive(topology_);
    if (corners < 3)
        return corners == 1 ? hal::PolygonMode::Point : hal::PolygonMode::Line;
    return {raster.polygon_mode[0], raster.polygon_mode[1]};
}

bool GraphicsState::is_multisampled(const TileLayout& layout) const {
    const bool lines_cover_pixels =
        raster.line_mode == hal::LineMode::Bresenham || raster.line_mode == hal::LineMode::Smooth;
    return layout.samples > 1 && raster.multisample &&
           !(lines_cover_pixels && drawn_modes() == hal::PolygonMode::Line);
}

VertexKey GraphicsState::vertex_key(const Program& program) const {
    VertexKey key;
    for (unsigned location : SetBits(program.attributes))
        key.formats[location] = vertex_layout.attributes[location].format;
    key.clip_mask = raster.clip_distances & program.vertex_format().clip_mask;
    key.depth_zero_to_one = raster.depth_zero_to_one;
    key.depth_clip = raster.depth_clip;
    key.zero_outside = vertex_layout.zero_outside;
    return key;
}

FragmentKey GraphicsState::fragment_key(const Program& program, const TileLayout& layout,
                                        bool counts_samples) const {
    FragmentKey key{.layout = layout};
    for (unsigned attachment = 0; attachment < hal::kMaxColorAttachments; ++attachment) {
        const Format format = layout.formats[attachment];
        if (format != Format::Undefined && program.fragment_effects.colors_written >> attachment & 1)
            key.blend[attachment] = effective_blend(blend, attachment, describe(format));
        else
            key.blend[attachment].write_mask = 0;
    }
    key.logic_op = blend.logic_op.value_or(hal::LogicOp::Copy);

    const FormatInfo& depth_format = describe(layout.formats[kDepthAttachment]);
    if (depth_format.depth.bits && depth_stencil.depth_test) {
        key.depth_compare = depth_stencil.depth_compare;
        key.depth_write = depth_stencil.depth_write;
    }
    key.depth_bounds = depth_format.depth.bits && depth_stencil.depth_bounds_test;
    if (depth_format.stencil.bits && depth_stencil.stencil_test)
        key.stencil = {stencil_key(depth_stencil.stencil[0]), stencil_key(depth_stencil.stencil[1])};

    key.sample_mask = multisample.sample_mask & low_bits(layout.samples);
    const FragmentEffects& effects = program.fragment_effects;
    key.per_sample = layout.samples > 1 &&
                     ((raster.multisample && (multisample.sample_shading || effects.runs_per_sample)) ||
                      effects.colors_read);
    key.alpha_to_coverage = multisample.alpha_to_coverage;
    key.overrides.set(Override::AlphaToOne, multisample.alpha_to_one);
    key.overrides.set(Override::NoSampleMask, !raster.multisample && effects.changes_coverage);
    key.counts_samples = counts_samples;
    key.smooth = (raster.line_mode == hal::LineMode::Smooth && drawn_modes().has(hal::PolygonMode::Line)) ||
                 (raster.smooth_points && drawn_modes().has(hal::PolygonMode::Point));
    return key;
}

DrawState GraphicsState::draw_state(const PassCommand& pass, const VertexVariant& vertex,
                                    const FragmentVariant& fragment, unsigned viewport_index) const {
    const hal::Viewport& viewport = viewports[viewport_index];
    DrawState state{&vertex, &fragment, raster, tessellation};
    state.viewport = viewport_transform(viewport, raster.depth_zero_to_one);
    state.scissor = to_box(scissors[viewport_index]) & pass.area & viewport_box(viewport);
    state.samples = is_multisampled(pass.layout) ? pass.layout.samples : 1;
    state.is_layered = pass.layers > 1 && vertex.program.vertex_format().has_layer;
    state.depth_field = describe(pass.layout.formats[kDepthAttachment]).depth;

    FragmentConstants& constants = state.constants;
    constants.blend = blend.constant;
    for (unsigned face = 0; face < constants.stencil.size(); ++face) {
        const hal::StencilFace& stencil = depth_stencil.stencil[face];
        constants.stencil[face] = {stencil.reference, stencil.compare_mask, stencil.write_mask};
    }
    set_depth_limits(constants, *this, viewport, state.depth_field.type == ChannelType::Float);
    return state;
}

const VertexInputs* GraphicsState::vertex_inputs(const Program& program, Arena& arena) const {
    const auto streams = arena.make_array<AttributeStream>(std::bit_width(program.attributes));
    uint32_t instanced = 0;
    for (unsigned location : SetBits(program.attributes)) {
        const hal::VertexAttribute& attribute = vertex_layout.attributes[location];
        streams[location] = attribute_stream(attribute, vertex_buffers[attribute.buffer]);
        instanced |= static_cast<uint32_t>(streams[location].divisor != 0) << location;
    }
    const uint64_t index_count =
        index_buffer.range.memory ? index_buffer.range.size / index_buffer.index_size : 0;
    const IndexStream indices{address_of(index_buffer.range),
                              static_cast<uint32_t>(std::min<uint64_t>(index_count, UINT32_MAX)),
                              index_buffer.index_size, index_buffer.restart_index};
    return arena.make<VertexInputs>(
        VertexInputs{streams.data(), uint32_t(streams.size()), instanced, indices});
}

} // namespace tepui::cpu
