#include "vulkan/pipeline/graphics_state.h"

#include "util/bits.h"
#include "vulkan/format.h"

#include <cmath>

namespace tepui::vk {
namespace {

// The start and length of the part of a span of pixels that touches the interval between two edges.
std::pair<int32_t, uint32_t> clip_span(int32_t start, uint32_t length, double edge, double other_edge) {
    const double end = std::fmin(static_cast<double>(start) + length, std::ceil(std::fmax(edge, other_edge)));
    const double first = std::fmax(start, std::floor(std::fmin(edge, other_edge)));
    return first < end ? std::pair<int32_t, uint32_t>(first, end - first) : std::pair(start, 0u);
}

hal::BlendEquation to_equation(VkBlendOp op, VkBlendFactor source, VkBlendFactor destination) {
    return {static_cast<hal::BlendOp>(op), static_cast<hal::BlendFactor>(source),
            static_cast<hal::BlendFactor>(destination)};
}

hal::AdvancedBlend to_advanced(VkBlendOp op) {
    if (op < VK_BLEND_OP_ZERO_EXT || op > VK_BLEND_OP_BLUE_EXT)
        return hal::AdvancedBlend::None;
    return static_cast<hal::AdvancedBlend>(op - VK_BLEND_OP_ZERO_EXT + 1);
}

} // namespace

void VertexInput::add_attribute(uint32_t location, uint32_t buffer, VkFormat format, uint32_t offset) {
    layout.attributes[location] = {to_format(format), static_cast<uint8_t>(buffer), offset};
    buffer_count = std::max(buffer_count, buffer + 1);
}

// A divisor of zero never advances.
void VertexInput::set_rate(uint32_t buffer, VkVertexInputRate rate, uint32_t divisor) {
    divisors[buffer] = rate == VK_VERTEX_INPUT_RATE_VERTEX ? 0 : divisor ? divisor : UINT32_MAX;
}

hal::BlendState GraphicsState::effective_blend() const {
    hal::BlendState result = blend;
    if (logic_op_enabled)
        result.logic_op = logic_op;
    for (unsigned index : SetBits(static_cast<uint8_t>(~color_writes)))
        result.attachments[index].write_mask = 0;
    return result;
}

hal::Rect GraphicsState::effective_scissor(uint32_t index) const {
    const hal::Viewport& viewport = viewports[index];
    const hal::Rect& scissor = scissors[index];
    const auto [x, width] = clip_span(scissor.x, scissor.width, viewport.x, viewport.x + viewport.width);
    const auto [y, height] = clip_span(scissor.y, scissor.height, viewport.y, viewport.y + viewport.height);
    return {x, y, width, height};
}

hal::RasterState GraphicsState::effective_raster() const {
    hal::RasterState result = raster;
    result.depth_clip = depth_clip.value_or(!raster.depth_clamp);
    result.lines_follow_major_axis = raster.line_mode == hal::LineMode::Default;
    if (!line_stipple_enabled)
        result.line_stipple = {};
    return result;
}

hal::MultisampleState GraphicsState::effective_multisample() const {
    hal::MultisampleState result = multisample;
    result.sample_shading = min_sample_shading * static_cast<float>(samples) > 1;
    return result;
}

void GraphicsState::set_topology(VkPrimitiveTopology value) {
    using enum hal::Topology;
    constexpr hal::Topology kTopologies[] = {
        Points,      Lines,          LineStrip,          Triangles,          TriangleStrip,
        TriangleFan, LinesAdjacency, LineStripAdjacency, TrianglesAdjacency, TriangleStripAdjacency,
        Patches};
    if (value < std::size(kTopologies))
        topology = kTopologies[value];
}

void GraphicsState::set_viewports(uint32_t first, std::span<const VkViewport> values) {
    for (const VkViewport& value : values) {
        if (first < viewports.size())
            viewports[first++] = {value.x,      value.y,        value.width,
                                  value.height, value.minDepth, value.maxDepth};
    }
}

void GraphicsState::set_scissors(uint32_t first, std::span<const VkRect2D> values) {
    for (const VkRect2D& value : values) {
        if (first < scissors.size())
            scissors[first++] = to_rect(value);
    }
}

void GraphicsState::set_line_mode(VkLineRasterizationModeEXT mode) {
    using enum hal::LineMode;
    constexpr hal::LineMode kModes[] = {Default, Rectangular, Bresenham, Smooth};
    raster.line_mode = mode < std::size(kModes) ? kModes[mode] : Default;
}

void GraphicsState::set_cull_mode(VkCullModeFlags mode) {
    raster.cull.set(hal::Face::Front, mode & VK_CULL_MODE_FRONT_BIT);
    raster.cull.set(hal::Face::Back, mode & VK_CULL_MODE_BACK_BIT);
}

void GraphicsState::enable_depth_bias(bool enabled) {
    for (auto mode : {hal::PolygonMode::Fill, hal::PolygonMode::Line, hal::PolygonMode::Point})
        raster.depth_bias.set(mode, enabled);
}

void GraphicsState::set_color_writes(std::span<const VkBool32> enables) {
    color_writes = 0xff;
    for (size_t index = 0; index < enables.size(); ++index)
        color_writes ^= !enables[index] << index;
}

hal::Rect to_rect(const VkRect2D& rect) {
    return {rect.offset.x, rect.offset.y, rect.extent.width, rect.extent.height};
}

void set_stencil_ops(hal::StencilFace& face, VkStencilOp fail, VkStencilOp pass, VkStencilOp depth_fail,
                     VkCompareOp compare) {
    face.fail = static_cast<hal::StencilOp>(fail);
    face.pass = static_cast<hal::StencilOp>(pass);
    face.depth_fail = static_cast<hal::StencilOp>(depth_fail);
    face.compare = static_cast<hal::CompareOp>(compare);
}

void set_equations(hal::AttachmentBlend& blend, const VkColorBlendEquationEXT& equations) {
    blend.advanced = to_advanced(equations.colorBlendOp);
    if (blend.advanced != hal::AdvancedBlend::None)
        return;
    blend.color =
        to_equation(equations.colorBlendOp, equations.srcColorBlendFactor, equations.dstColorBlendFactor);
    blend.alpha =
        to_equation(equations.alphaBlendOp, equations.srcAlphaBlendFactor, equations.dstAlphaBlendFactor);
}

void set_advanced_blend(hal::AttachmentBlend& blend, const VkColorBlendAdvancedEXT& advanced) {
    blend.advanced = to_advanced(advanced.advancedBlendOp);
    blend.overlap = static_cast<hal::BlendOverlap>(advanced.blendOverlap);
    blend.source_premultiplied = advanced.srcPremultiplied;
    blend.destination_premultiplied = advanced.dstPremultiplied;
}

} // namespace tepui::vk
