#include "drivers/cpu/geometry/vertex_routine.h"

#include "drivers/cpu/job.h"
#include "drivers/cpu/raster/tile_layout.h"
#include "drivers/cpu/texel/codec.h"
#include "util/bits.h"

#include <algorithm>
#include <map>

namespace tepui::cpu {

using ir::Builtin;
using simd::Load;
using simd::Value;

namespace {

uint8_t distance_mask(const compiler::ShaderUsage& usage, Builtin builtin) {
    const uint32_t location = ir::builtin_location(builtin);
    return usage.output_mask(location) | usage.output_mask(location + 1) << 4;
}

class VertexStage final : public StageInterface {
public:
    VertexStage(simd::Builder& builder, const VertexFormat& format, const VertexKey& key, Value first)
        : b(builder), format_(format), key_(key) {
        const Value indices = job_pointer(b, offsetof(VertexJob, indices));
        index_ = b.load({indices, 0, first, sizeof(uint32_t)}, Load::Constant);
        vertices_ =
            b.s_add(job_pointer(b, offsetof(VertexJob, vertices)), b.s_mul(first, b.scalar(format.stride)));
    }

    Value load_input(const ir::Immediates& input) override {
        const Format format = key_.formats[input.location];
        if (format == Format::Undefined)
            return b.imm_float(input.component == 3 ? 1 : 0);
        const Value streams = job_pointer(b, offsetof(VertexJob, attributes));
        const size_t stream = input.location * sizeof(AttributeStream);
        const auto field = [&](size_t offset) {
            return b.load_splat({streams, int64_t(stream + offset)}, 4, Load::Invariant);
        };
        const Value element = b.umin(b.isub(index_, field(offsetof(AttributeStream, first))),
                                     field(offsetof(AttributeStream, last)));
        const Value offsets = b.imul(element, field(offsetof(AttributeStream, stride)));
        const Value data = b.load_scalar({streams, int64_t(stream)}, 8, Load::Invariant);
        const Words words = load_texels(b, describe(format).block_bytes, data, offsets, Load::Constant);
        return unpack_texel(b, format, words)[input.component];
    }

    Value load_system_value(Builtin builtin, unsigned) override {
        switch (builtin) {
        case Builtin::VertexIndex: return index_;
        case Builtin::InstanceIndex: return job_word(b, offsetof(VertexJob, instance));
        case Builtin::BaseVertex: return job_word(b, offsetof(VertexJob, base_vertex));
        case Builtin::BaseInstance: return job_word(b, offsetof(VertexJob, base_instance));
        case Builtin::DrawIndex: return job_word(b, offsetof(VertexJob, draw_index));
        default: return b.imm(0);
        }
    }

    void store_output(const ir::Immediates& output, Value value) override {
        outputs_[output.location][output.component] = value;
    }

    void write_varyings() {
        for (size_t slot = 0; slot < format_.locations.size(); ++slot)
            store_transposed(format_.varyings + slot * sizeof(Float4), output(format_.locations[slot]));
    }

    void write_positions() {
        const Components clip = output(ir::builtin_location(Builtin::Position));
        store_transposed(offsetof(Vertex, clip), clip);
        if (format_.point_size)
            store_transposed(format_.point_size, output(ir::builtin_location(Builtin::PointSize)));
        Value inside = write_distances(Builtin::ClipDistance, format_.clip_distances, key_.clip_mask);
        inside = b.mask_and(
            inside, write_distances(Builtin::CullDistance, format_.cull_distances, format_.cull_mask));
        store_transposed(0, project(clip, inside));
    }

private:
    Components output(uint32_t location) {
        Components values = outputs_[location];
        std::ranges::replace(values, Value{}, b.imm(0));
        return values;
    }

    void store_transposed(size_t offset, const Components& values) {
        const Words by_lane = transpose_quads(b, values);
        for (unsigned lane = 0; lane < b.lanes(); ++lane) {
            b.store_piece({vertices_, int64_t(lane * format_.stride + offset)},
                          by_lane[lane % simd::kQuadLanes], sizeof(Float4), lane / simd::kQuadLanes);
        }
    }

    // Returns the lanes in which none of them is negative.
    Value write_distances(Builtin builtin, uint32_t offset, uint8_t mask) {
        Value inside = b.mask(true);
        for (unsigned half = 0; half < 2; ++half) {
            const unsigned half_mask = mask >> 4 * half & 0xf;
            if (!half_mask)
                continue;
            const Components distances = output(ir::builtin_location(builtin) + half);
            store_transposed(offset + half * sizeof(Float4), distances);
            for (unsigned component : SetBits(half_mask))
                inside = b.mask_and(inside, b.fle(b.imm(0), distances[component]));
        }
        return inside;
    }

    Value near_plane(Value w) { return key_.depth_zero_to_one ? b.imm(0) : b.fneg(w); }

    Components project(const Components& clip, Value inside) {
        const Value viewport = job_pointer(b, offsetof(VertexJob, viewport));
        const Value w = clip[3];
        const Value inverse_w = b.fdiv(b.imm_float(1), w);
        Components window{{{}, {}, {}, inverse_w}};
        for (unsigned axis = 0; axis < 3; ++axis) {
            const auto term = [&](size_t offset) {
                return b.load_splat({viewport, int64_t(offset + axis * sizeof(float))}, 4, Load::Invariant);
            };
            window[axis] = b.fma(b.fmul(clip[axis], inverse_w), term(offsetof(ViewportTransform, scale)),
                                 term(offsetof(ViewportTransform, offset)));
        }

        inside = b.mask_and(inside, b.flt(b.imm(0), w));
        if (!key_.depth_clamp)
            inside = b.mask_and(inside, b.mask_and(b.fle(near_plane(w), clip[2]), b.fle(clip[2], w)));
        for (unsigned axis = 0; axis < 2; ++axis) {
            const Value distance = b.fabs(b.fsub(window[axis], b.imm_float(kGuardBandCentre)));
            inside = b.mask_and(inside, b.fle(distance, b.imm_float(kGuardBandRadius)));
            window[axis] = b.f2i_round(b.fmul(window[axis], b.imm_float(kSubpixels)));
        }

        const simd::Variable x = b.variable(window[0]);
        const simd::Variable y = b.variable(window[1]);
        b.if_rarely(b.any(b.mask_not(inside)), [&] {
            b.set(x, b.select(inside, window[0], b.imm(Vertex::kNeedsClipping)));
            b.set(y, b.select(inside, window[1], sides_beyond(clip)));
        });
        return {b.get(x), b.get(y), window[2], window[3]};
    }

    Value sides_beyond(const Components& clip) {
        const Value w = clip[3];
        Value sides = b.imm(0);
        uint32_t bit = 1;
        for (unsigned axis = 0; axis < (key_.depth_clamp ? 2 : 3); ++axis) {
            for (Value beyond :
                 {b.flt(clip[axis], axis == 2 ? near_plane(w) : b.fneg(w)), b.flt(w, clip[axis])}) {
                sides = b.ior(sides, b.select(beyond, b.imm(bit), b.imm(0)));
                bit <<= 1;
            }
        }
        return sides;
    }

    simd::Builder& b;
    const VertexFormat& format_;
    const VertexKey& key_;
    Value index_;
    Value vertices_;
    std::map<uint32_t, Components> outputs_;
};

} // namespace

VertexFormat::VertexFormat(const compiler::ShaderUsage& vertex, const compiler::ShaderUsage& fragment)
    : clip_mask(distance_mask(vertex, Builtin::ClipDistance)),
      cull_mask(distance_mask(vertex, Builtin::CullDistance)), stride(sizeof(Vertex)) {
    const auto reserve = [this](size_t vectors) {
        return std::exchange(stride, stride + vectors * sizeof(Float4));
    };
    if (vertex.output_mask(ir::builtin_location(Builtin::PointSize)))
        point_size = reserve(1);
    if (clip_mask)
        clip_distances = reserve(2);
    if (cull_mask)
        cull_distances = reserve(2);
    for (const compiler::IoUsage& input : fragment.inputs) {
        const bool is_varying = input.location != ir::builtin_location(Builtin::PrimitiveId);
        if (is_varying && (locations.empty() || locations.back() != input.location))
            locations.push_back(input.location);
    }
    varyings = reserve(locations.size());
}

void build_vertex_routine(simd::Builder& b, const ir::Shader& shader, const ShaderEnvironment& environment,
                          const VertexFormat& format, const VertexKey& key, VertexPart part) {
    const Value bindings = job_pointer(b, offsetof(VertexJob, bindings));
    const Value count = job_scalar(b, offsetof(VertexJob, count));
    const simd::Variable next = b.variable(b.scalar(0));
    b.do_while([&] {
        const simd::Address entry(job_pointer(b, offsetof(VertexJob, vectors)), 0, b.get(next),
                                  sizeof(uint16_t));
        const Value first =
            b.s_mul(b.load_scalar(entry, sizeof(uint16_t), Load::Constant), b.scalar(b.lanes()));
        VertexStage stage(b, format, key, first);
        const Value active = b.ilt(b.lane_index(), b.splat(b.s_sub(count, first)));
        translate_shader(b, shader, environment, stage, bindings, active);
        if (part != VertexPart::Positions)
            stage.write_varyings();
        if (part != VertexPart::Varyings)
            stage.write_positions();
        b.set(next, b.s_add(b.get(next), b.scalar(1)));
        return b.s_ult(b.get(next), job_scalar(b, offsetof(VertexJob, vector_count)));
    });
}

} // namespace tepui::cpu
