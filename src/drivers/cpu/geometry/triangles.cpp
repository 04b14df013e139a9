#include "drivers/cpu/geometry/setup.h"
#include "util/bits.h"

#include <algorithm>
#include <cmath>

#include "drivers/cpu/wide.h"

namespace tepui::cpu {

using namespace wide;

namespace {

constexpr unsigned kGroup = 8;
static_assert(kGroup <= PrimitiveBatch::kPadding);

// Adding these to the least and the greatest coordinate, and shifting, gives the pixels with a sample
// between.
struct BoundsRounding {
    explicit BoundsRounding(const DrawState& state) {
        // No sample of a standard pattern is nearer to the pixel's edge.
        const auto margin = static_cast<int32_t>(kSubpixels / 2 >> std::countr_zero(state.samples));
        low = margin - 1;
        high = kSubpixels - 1 - margin;
    }

    int32_t low;
    int32_t high;
};

[[gnu::always_inline]] inline Primitive& write_primitive(const Setup& setup, const Source& source,
                                                         const Planes& planes, const Box& bounds, float bias,
                                                         uint32_t extra_bytes = 0) {
    const VertexFormat& format = setup.format;
    Primitive& primitive = setup.chunk.add(bounds, format.primitive_bytes() + extra_bytes);
    primitive.item = &setup.item;
    primitive.layer = setup.state.is_layered
                          ? min<uint32_t>(source.vertices[0]->at<Routing>(format.routing)->layer, UINT16_MAX)
                          : 0;
    primitive.back_facing = -static_cast<int32_t>(source.back_facing);
    primitive.id = setup.first_id + (source.number >> setup.id_shift);
    primitive.origin = {static_cast<float>(planes.origin.x) / kSubpixels,
                        static_cast<float>(planes.origin.y) / kSubpixels, source.vertices[1]->clip[3],
                        source.vertices[2]->clip[3]};

    const auto vector = [](const Float4& values) { return F4{values[0], values[1], values[2], values[3]}; };
    const F4 origin = vector(planes.origin.values);
    const F4 to_second = vector(planes.second) - origin;
    const F4 to_third = vector(planes.third) - origin;
    store(&primitive.at_origin, origin + F4{bias});
    store(&primitive.per_x, to_second * planes.x1 + to_third * planes.x2);
    store(&primitive.per_y, to_second * planes.y1 + to_third * planes.y2);
    primitive.nearest_z = min(min(origin[kPlaneZ], planes.second[kPlaneZ]), planes.third[kPlaneZ]) + bias;

    Varying* varying = primitive.varyings();
    const uint32_t end = format.stride;
    for (uint32_t offset = format.varyings; offset < end; offset += sizeof(Float4), ++varying) {
        const F4 first = load<F4>(source.vertices[0]->at<float>(offset));
        store(&varying->first, first);
        store(&varying->to_second, load<F4>(source.vertices[1]->at<float>(offset)) - first);
        store(&varying->to_third, load<F4>(source.vertices[2]->at<float>(offset)) - first);
    }
    return primitive;
}

// One corner of each triangle of a group.
struct Corners {
    Corners(const PrimitiveBatch& batch, unsigned corner, uint32_t first) {
        const auto pair = [&](unsigned lane) {
            return join(load<I4>(batch.vertex(corner, first + lane)),
                        load<I4>(batch.vertex(corner, first + lane + 4)));
        };
        const I8 first_two = __builtin_shufflevector(pair(0), pair(1), 0, 8, 1, 9, 4, 12, 5, 13);
        const I8 last_two = __builtin_shufflevector(pair(2), pair(3), 0, 8, 1, 9, 4, 12, 5, 13);
        x = __builtin_shufflevector(first_two, last_two, 0, 1, 8, 9, 4, 5, 12, 13);
        y = __builtin_shufflevector(first_two, last_two, 2, 3, 10, 11, 6, 7, 14, 15);
    }

    I8 needs_clipping() const { return x == Vertex::kNeedsClipping; }

    I8 x;
    I8 y;
};

// What set-up has found for each triangle of a batch. The survivors are listed and written afterwards, so
// that neither loop has a branch that depends on culling.
struct Survey {
    static constexpr size_t kSize = PrimitiveBatch::kCapacity + PrimitiveBatch::kPadding;

    struct Group {
        I8 x0, y0, x1, y1;
        F8 gradient_x1, gradient_y1, gradient_x2, gradient_y2;
        I8 negative;
        I8 general; // needs the clipper
    };

    std::array<Group, kSize / kGroup> groups;
    std::array<uint16_t, kSize> survivors;
    uint32_t survivor_count = 0;

    void append_survivors(uint32_t first, unsigned lanes) {
        store(&survivors[survivor_count], positions_of(lanes) + static_cast<uint16_t>(first));
        survivor_count += std::popcount(lanes);
    }
};

void survey_triangles(const DrawState& state, const PrimitiveBatch& batch, Survey& survey) {
    const hal::RasterState& raster = state.raster;
    const BoundsRounding rounding(state);
    const Box& scissor = state.scissor;
    const auto keeps = [&](bool positive) {
        return splat(
            raster.cull.has(positive == raster.front_is_positive ? hal::Face::Front : hal::Face::Back) ? 0
                                                                                                       : -1);
    };
    const I8 keeps_positive = keeps(true);
    const I8 keeps_negative = keeps(false);
    const I8 unfilled = splat(raster.polygon_mode == std::array<hal::PolygonMode, 2>{} ? 0 : -1);

    for (uint32_t first = 0; first < batch.count; first += kGroup) {
        const Corners a(batch, 0, first);
        const Corners b(batch, 1, first);
        const Corners c(batch, 2, first);
        Survey::Group& group = survey.groups[first / kGroup];
        group.x0 = max((min(min(a.x, b.x), c.x) + rounding.low) >> kSubpixelBits, splat(scissor.x0));
        group.y0 = max((min(min(a.y, b.y), c.y) + rounding.low) >> kSubpixelBits, splat(scissor.y0));
        group.x1 = min((max(max(a.x, b.x), c.x) + rounding.high) >> kSubpixelBits, splat(scissor.x1));
        group.y1 = min((max(max(a.y, b.y), c.y) + rounding.high) >> kSubpixelBits, splat(scissor.y1));

        // The differences are exact as floats, and carrying one product's error makes the area's sign exact.
        const F8 dx1 = to_float(b.x - a.x);
        const F8 dy1 = to_float(b.y - a.y);
        const F8 dx2 = to_float(c.x - a.x);
        const F8 dy2 = to_float(c.y - a.y);
        const F8 product = dx2 * dy1;
        const F8 area = multiply_subtract(dx1, dy2, product) - multiply_subtract(dx2, dy1, product);
        const F8 scale = static_cast<float>(kSubpixels) / area;
        group.gradient_x1 = dy2 * scale;
        group.gradient_y1 = -dx2 * scale;
        group.gradient_x2 = -dy1 * scale;
        group.gradient_y2 = dx1 * scale;
        group.negative = area < 0;

        const I8 faces_us = (group.negative & keeps_negative) | ((area > 0) & keeps_positive);
        const I8 visible = faces_us & (group.x0 < group.x1) & (group.y0 < group.y1);
        const I8 all_clipped = a.needs_clipping() & b.needs_clipping() & c.needs_clipping();
        const I8 beyond_one_side = (all_clipped & a.y & b.y & c.y) != 0;
        group.general = a.needs_clipping() | b.needs_clipping() | c.needs_clipping() | unfilled;
        const unsigned survivors = signs((visible | group.general) & ~beyond_one_side);
        survey.append_survivors(first, survivors & low_bits(std::min(batch.count - first, kGroup)));
    }
}

} // namespace

void set_up_triangles(const Setup& setup, const PrimitiveBatch& batch, AfterCulling after_culling) {
    Survey survey;
    survey_triangles(setup.state, batch, survey);
    const std::span survivors(survey.survivors.data(), survey.survivor_count);
    if (survivors.empty())
        return;
    after_culling(survivors);
    const bool front_is_positive = setup.state.raster.front_is_positive;
    const bool is_biased = setup.state.raster.depth_bias.has(hal::PolygonMode::Fill);

    for (uint32_t index : survivors) {
        const Survey::Group& group = survey.groups[index / kGroup];
        const unsigned lane = index % kGroup;
        const Vertex& a = *batch.vertex(0, index);
        const Vertex& b = *batch.vertex(1, index);
        const Vertex& c = *batch.vertex(2, index);
        if (group.general[lane]) {
            clip_triangle(setup, {{&a, &b, &c}, batch.first + index});
            continue;
        }

        const bool negative = group.negative[lane];
        const auto planes = [&] {
            return Planes{{a.x, a.y, {a.z, a.inverse_w, 0, 0}},
                          {b.z, b.inverse_w, b.inverse_w, 0},
                          {c.z, c.inverse_w, 0, c.inverse_w},
                          group.gradient_x1[lane],
                          group.gradient_y1[lane],
                          group.gradient_x2[lane],
                          group.gradient_y2[lane]};
        };
        const Source source{{&a, &b, &c}, batch.first + index, negative == front_is_positive};
        const Box bounds{group.x0[lane], group.y0[lane], group.x1[lane], group.y1[lane]};
        const float bias = is_biased ? depth_bias(setup.state, planes()) : 0;
        Primitive& primitive = write_primitive(setup, source, planes(), bounds, bias);
        const Vertex& second = *source.vertices[1 + negative];
        const Vertex& third = *source.vertices[2 - negative];
        primitive.shape = Shape::Triangle;
        primitive.x = {a.x, second.x, third.x};
        primitive.y = {a.y, second.y, third.y};
    }
}

void add_primitive(const Setup& setup, const Source& source, const Planes& planes, const Outline& outline) {
    if (outline.bounds.empty())
        return;
    const bool is_smooth = setup.state.fragment->key.smooth;
    Primitive& primitive =
        write_primitive(setup, source, planes, outline.bounds, 0, is_smooth ? sizeof(Smoothing) : 0);
    if (is_smooth)
        store(primitive.varyings() + setup.format.locations.size(),
              source.smoothing ? *source.smoothing : Smoothing{});
    primitive.shape = outline.shape;
    primitive.x = outline.x;
    primitive.y = outline.y;
    // A line's pixels may lie past its ends, and so be nearer than either.
    if (outline.shape == Shape::Band)
        primitive.nearest_z = 0;
}

void add_triangle(const Setup& setup, const Source& source, const Planes& planes,
                  const std::array<Corner, 3>& corners) {
    const int64_t area = doubled_area(corners[0], corners[1], corners[2]);
    if (area == 0)
        return;
    const Corner& second = corners[area < 0 ? 2 : 1];
    const Corner& third = corners[area < 0 ? 1 : 2];
    Outline outline{
        Shape::Triangle, {}, {corners[0].x, second.x, third.x}, {corners[0].y, second.y, third.y}};
    const BoundsRounding rounding(setup.state);
    const auto [least_x, greatest_x] = std::ranges::minmax(outline.x);
    const auto [least_y, greatest_y] = std::ranges::minmax(outline.y);
    outline.bounds =
        setup.state.scissor &
        Box{(least_x + rounding.low) >> kSubpixelBits, (least_y + rounding.low) >> kSubpixelBits,
            (greatest_x + rounding.high) >> kSubpixelBits, (greatest_y + rounding.high) >> kSubpixelBits};
    add_primitive(setup, source, planes, outline);
}

float depth_bias(const DrawState& state, const Planes& planes) {
    constexpr int kFloatPrecision = 23;
    const float origin = planes.origin.values[kPlaneZ];
    const float to_second = planes.second[kPlaneZ] - origin;
    const float to_third = planes.third[kPlaneZ] - origin;
    const float slope = std::max(std::fabs(to_second * planes.x1 + to_third * planes.x2),
                                 std::fabs(to_second * planes.y1 + to_third * planes.y2));
    // Two steps of the format, since rounding to even can undo one.
    float step = std::ldexp(2.0f, -state.depth_field.bits);
    if (state.depth_field.type == ChannelType::Float) {
        const float farthest = std::max({origin, planes.second[kPlaneZ], planes.third[kPlaneZ], 0x1p-100f});
        step = std::ldexp(1.0f, std::ilogb(farthest) - kFloatPrecision);
    }
    const hal::RasterState& raster = state.raster;
    const float bias = slope * raster.depth_bias_slope + step * raster.depth_bias_constant;
    if (raster.depth_bias_clamp == 0)
        return bias;
    return raster.depth_bias_clamp > 0 ? std::min(bias, raster.depth_bias_clamp)
                                       : std::max(bias, raster.depth_bias_clamp);
}

} // namespace tepui::cpu
