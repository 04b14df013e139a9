#include "meta/blitter.h"

#include "meta/blit_shaders.h"
#include "util/hash.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <mutex>
#include <unordered_map>

namespace tepui::meta {
namespace {

// One triangle that covers the viewport.
constexpr float kTriangle[3][2] = {{-1, -1}, {3, -1}, {-1, 3}};
constexpr unsigned kStencilBits = 8;

struct Interval {
    int64_t low;
    int64_t high;

    static Interval between(int32_t a, int32_t b) { return {std::min(a, b), std::max(a, b)}; }
    Interval within(int64_t start, uint32_t size) const {
        return {std::max(low, start), std::min(high, start + size)};
    }
    uint32_t size() const { return std::max<int64_t>(high - low, 0); }
};

// From the destination's coordinates to the source's, along one axis.
struct Mapping {
    double scale;
    double offset;

    Mapping(const Blit& blit, int32_t hal::Offset3D::*axis)
        : scale((double(blit.from.end.*axis) - blit.from.start.*axis) /
                (double(blit.to.end.*axis) - blit.to.start.*axis)),
          offset(blit.from.start.*axis - blit.to.start.*axis * scale) {}
};

bool is_3d(const BlitBox& box) {
    return box.image->desc().dim == ir::Dim::D3;
}

uint32_t depth_of(const BlitBox& box) {
    return box.image->level_extent(box.level).depth * box.image->desc().layers;
}

hal::Rect drawn_area(const Blit& blit) {
    const hal::Extent3D extent = blit.to.image->level_extent(blit.to.level);
    Interval x = Interval::between(blit.to.start.x, blit.to.end.x).within(0, extent.width);
    Interval y = Interval::between(blit.to.start.y, blit.to.end.y).within(0, extent.height);
    if (blit.scissor) {
        x = x.within(blit.scissor->x, blit.scissor->width);
        y = y.within(blit.scissor->y, blit.scissor->height);
    }
    return {static_cast<int32_t>(x.low), static_cast<int32_t>(y.low), x.size(), y.size()};
}

BlitKey key_of(const Blit& blit, hal::Aspect aspect) {
    const hal::ImageDesc& source = blit.from.image->desc();
    const ChannelType type = describe(blit.from.format).color[0].type;
    BlitKey key{.aspect = aspect, .dim = source.dim};
    if (aspect == hal::Aspect::Stencil || type == ChannelType::Uint)
        key.texel = ir::Scalar::Uint;
    else if (type == ChannelType::Sint)
        key.texel = ir::Scalar::Int;
    if (source.samples > 1 && source.samples == blit.to.image->desc().samples)
        key.per_sample = true;
    else if (source.samples > 1)
        key.averaged_samples =
            aspect == hal::Aspect::Color && key.texel == ir::Scalar::Float ? source.samples : 1;
    return key;
}

BlitConstants constants_of(const Blit& blit, double source_z) {
    const bool in_texels = blit.from.image->desc().samples > 1;
    const hal::Extent3D unit = in_texels ? hal::Extent3D{} : blit.from.image->level_extent(blit.from.level);
    const Mapping x(blit, &hal::Offset3D::x);
    const Mapping y(blit, &hal::Offset3D::y);
    return {.scale = {float(x.scale / unit.width), float(y.scale / unit.height)},
            .offset = {float(x.offset / unit.width), float(y.offset / unit.height),
                       float(source_z / unit.depth)}};
}

// Everything that the pass draws is replaced, so only an aspect that is not copied is loaded.
hal::PassDesc pass_of(const Blit& blit, hal::View* target) {
    hal::PassDesc pass{.area = drawn_area(blit), .samples = blit.to.image->desc().samples};
    if (blit.aspects.has(hal::Aspect::Color)) {
        pass.colors[0] = {.view = target, .load = hal::LoadOp::DontCare};
        return pass;
    }
    pass.depth_stencil.view = target;
    if (blit.aspects.has(hal::Aspect::Depth))
        pass.depth_stencil.depth_load = hal::LoadOp::Clear;
    if (blit.aspects.has(hal::Aspect::Stencil))
        pass.depth_stencil.stencil_load = hal::LoadOp::Clear;
    return pass;
}

void set_fixed_state(hal::Encoder& encoder, const hal::Rect& area, hal::Memory& triangle) {
    hal::VertexLayout layout;
    layout.attributes[0].format = Format::R32G32_SFLOAT;
    const hal::VertexBuffer vertices{.range = {&triangle, 0, sizeof(kTriangle)},
                                     .stride = sizeof(kTriangle[0])};
    encoder.set_vertex_layout(layout);
    encoder.set_vertex_buffers(0, {&vertices, 1});
    encoder.set_viewport({float(area.x), float(area.y), float(area.width), float(area.height)});
    encoder.set_scissor(area);
    encoder.set_raster({});
    encoder.set_multisample({});
    encoder.set_blend({});
}

// Stencil starts as zero, and takes a draw for each bit.
void draw_aspect(hal::Encoder& encoder, hal::Aspect aspect, BlitConstants constants) {
    const bool is_depth = aspect == hal::Aspect::Depth;
    hal::DepthStencilState state{.depth_test = is_depth,
                                 .depth_write = is_depth,
                                 .depth_compare = hal::CompareOp::Always,
                                 .stencil_test = aspect == hal::Aspect::Stencil};
    for (unsigned bit = 0; bit < (state.stencil_test ? kStencilBits : 1); ++bit) {
        const uint8_t mask = 1 << bit;
        constants.stencil_bit = mask;
        state.stencil.fill({.pass = hal::StencilOp::Replace, .reference = mask, .write_mask = mask});
        encoder.set_depth_stencil(state);
        encoder.set_constants(hal::BindPoint::Graphics, 0,
                              {reinterpret_cast<const uint8_t*>(&constants), sizeof(constants)});
        encoder.draw({.count = std::size(kTriangle)});
    }
}

} // namespace

struct Blitter::Cache {
    std::mutex mutex;
    std::unordered_map<BlitKey, Ref<hal::Program>, HashBytes> programs;
    std::array<Ref<hal::Sampler>, 2> samplers; // by hal::Filter
    Ref<hal::Memory> triangle;

    explicit Cache(hal::Device& device) : triangle(device.allocate(sizeof(kTriangle))) {
        if (!triangle)
            throw std::bad_alloc();
        std::memcpy(triangle->map(), kTriangle, sizeof(kTriangle));
        for (const hal::Filter filter : {hal::Filter::Nearest, hal::Filter::Linear}) {
            hal::SamplerDesc desc{.min_filter = filter, .mag_filter = filter};
            desc.wrap.fill(hal::Wrap::ClampToEdge);
            samplers[static_cast<size_t>(filter)] = device.create_sampler(desc);
        }
    }

    hal::Program* program(hal::Device& device, const BlitKey& key) {
        const std::lock_guard lock(mutex);
        Ref<hal::Program>& found = programs[key];
        if (!found)
            found = create_blit_program(device, key);
        return found.get();
    }
};

Blitter::Blitter(hal::Device& device) : device_(device), cache_(std::make_unique<Cache>(device)) {}

Blitter::~Blitter() = default;

void Blitter::blit(hal::Encoder& encoder, const Blit& blit, KeepAlive& keep) {
    const hal::Rect area = drawn_area(blit);
    if (!area.width || !area.height)
        return;
    set_fixed_state(encoder, area, *cache_->triangle);
    keep.emplace_back(cache_->triangle);
    const Interval layers = Interval::between(blit.to.start.z, blit.to.end.z).within(0, depth_of(blit.to));
    for (int64_t layer = layers.low; layer < layers.high; ++layer)
        blit_layer(encoder, blit, layer, keep);
}

void Blitter::blit_layer(hal::Encoder& encoder, const Blit& blit, uint32_t layer, KeepAlive& keep) {
    const Mapping z(blit, &hal::Offset3D::z);
    const double source_z = (layer + 0.5) * z.scale + z.offset;
    const uint32_t source_layer = is_3d(blit.from) ? 0 : std::clamp(source_z, 0.0, depth_of(blit.from) - 1.0);

    const Ref<hal::View> target =
        device_.create_view(blit.to.image, {.dim = is_3d(blit.to) ? ir::Dim::D2 : blit.to.image->desc().dim,
                                            .format = blit.to.format,
                                            .first_level = blit.to.level,
                                            .first_layer = layer});
    keep.emplace_back(target);
    encoder.begin_pass(pass_of(blit, target.get()));
    for (const hal::Aspect aspect : {hal::Aspect::Color, hal::Aspect::Depth, hal::Aspect::Stencil}) {
        if (!blit.aspects.has(aspect))
            continue;
        const BlitKey key = key_of(blit, aspect);
        const Ref<hal::View> source = device_.create_view(blit.from.image, {.dim = key.dim,
                                                                            .format = blit.from.format,
                                                                            .aspect = aspect,
                                                                            .swizzle = blit.swizzle,
                                                                            .first_level = blit.from.level,
                                                                            .first_layer = source_layer});
        const hal::Filter filter = key.texel == ir::Scalar::Float ? blit.filter : hal::Filter::Nearest;
        const hal::Descriptor texture{.view = source.get(),
                                      .sampler = cache_->samplers[static_cast<size_t>(filter)].get()};
        hal::Program* program = cache_->program(device_, key);
        keep.insert(keep.end(), {source, texture.sampler, program});
        encoder.bind_program(hal::BindPoint::Graphics, program);
        encoder.set_slots(hal::BindPoint::Graphics, ir::ResourceKind::Texture, 0, {&texture, 1});
        draw_aspect(encoder, aspect, constants_of(blit, source_z));
    }
    encoder.end_pass();
}

} // namespace tepui::meta
