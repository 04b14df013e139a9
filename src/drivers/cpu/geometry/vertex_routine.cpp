#include "drivers/cpu/geometry/vertex_routine.h"

#include "drivers/cpu/job.h"
#include "drivers/cpu/raster/tile_layout.h"
#include "drivers/cpu/routine.h"
#include "drivers/cpu/texel/memory.h"
#include "util/bits.h"

#include <algorithm>
#include <map>
#include <numeric>

namespace tepui::cpu {

using ir::Builtin;
using simd::Load;
using simd::Value;

namespace {

constexpr auto kAllVectors = [] {
    std::array<uint16_t, VertexJob::kCapacity / simd::kQuadLanes> numbers{};
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
}();

// One vector of invocations.
class VertexStage final : public StageInterface {
public:
    VertexStage(simd::Builder& builder, const ir::Shader& shader, const VertexFormat& format,
                const VertexKey& key, Value first)
        : b(builder), shader_(shader), format_(format), key_(key), first_(first),
          index_(job_lanes(offsetof(VertexJob, indices))) {
        if (shader.stage == ir::Stage::Geometry) {
            emitted_ = b.variable(b.imm(0));
            strips_begun_ = b.variable(b.imm(0));
        }
    }

    Value load_input(const ir::Immediates& input) override {
        const Format format = key_.formats[input.location];
        if (format == Format::Undefined)
            return b.imm_float(input.component == 3 ? 1 : 0);
        const Value streams = job_pointer(b, offsetof(VertexJob, draw.attributes));
        const size_t stream = input.location * sizeof(AttributeStream);
        const auto field = [&](size_t offset) {
            return b.load_splat({streams, int64_t(stream + offset)}, 4, Load::Invariant);
        };
        const Value wanted = b.isub(index_, field(offsetof(AttributeStream, first)));
        const Value element = b.umin(wanted, field(offsetof(AttributeStream, last)));
        const Value offsets = b.imul(element, field(offsetof(AttributeStream, stride)));
        const Value data = b.load_scalar({streams, int64_t(stream)}, 8, Load::Invariant);
        Words words = load_texels(b, describe(format).block_bytes, data, offsets, Load::Constant);
        for (Value& word : words) {
            if (word && key_.zero_outside)
                word = b.select(b.ieq(wanted, element), word, b.imm(0));
        }
        return unpack_texel(b, format, words)[input.component];
    }

    Value load_system_value(Builtin builtin, unsigned component) override {
        switch (builtin) {
        case Builtin::VertexIndex: return index_;
        case Builtin::InstanceIndex: return job_word(b, offsetof(VertexJob, draw.instance));
        case Builtin::BaseVertex: return job_word(b, offsetof(VertexJob, draw.base_vertex));
        case Builtin::IndexedBaseVertex: return job_word(b, offsetof(VertexJob, draw.indexed_base_vertex));
        case Builtin::BaseInstance: return job_word(b, offsetof(VertexJob, draw.base_instance));
        case Builtin::DrawIndex: return job_word(b, offsetof(VertexJob, draw.draw_index));
        case Builtin::TessCoord: return tessellation_coordinate(component);
        case Builtin::PatchVertices: return job_word(b, offsetof(VertexJob, patch.size));
        case Builtin::InvocationId: return job_lanes(offsetof(VertexJob, emit.invocations));
        case Builtin::PrimitiveId:
            return shader_.stage == ir::Stage::Geometry ? job_lanes(offsetof(VertexJob, emit.primitive_ids))
                                                        : job_word(b, offsetof(VertexJob, patch.id));
        default: return b.imm(0);
        }
    }

    void store_output(const ir::Immediates& output, Value value) override {
        outputs_[output.location][output.component] = value;
    }

    void emit_vertex(unsigned stream, Value lanes) override {
        const uint32_t most = shader_.info.output_vertices;
        const Value count = b.get(emitted_);
        const Value emits = b.mask_and(lanes, b.ilt(count, b.imm(most)));
        const Value own_area = b.imul(b.iadd(b.splat(first_), b.lane_index()), b.imm(most + 1));
        const Value slots = b.iadd(own_area, b.select(emits, count, b.imm(most)));
        const auto offsets = b.lanes_of(b.imul(slots, b.imm(format_.stride)));
        for (unsigned lane = 0; lane < b.lanes(); ++lane)
            places_[lane] = {b.s_add(job_pointer(b, offsetof(VertexJob, vertices)), offsets[lane]), 0};

        const Value begun = b.get(strips_begun_);
        const Value starts = b.ieq(b.iand(begun, b.imm(1 << stream)), b.imm(0));
        write_varyings();
        write_positions(b.select(starts, b.imm(stream | Routing::kStartsStrip), b.imm(stream)));
        outputs_.clear();
        b.set(strips_begun_, b.select(emits, b.ior(begun, b.imm(1 << stream)), begun));
        b.set(emitted_, b.select(emits, b.iadd(count, b.imm(1)), count));
    }

    void end_primitive(unsigned stream, Value lanes) override {
        const Value begun = b.get(strips_begun_);
        b.set(strips_begun_, b.select(lanes, b.and_not(begun, b.imm(1 << stream)), begun));
    }

    void finish(VertexPart part) {
        if (shader_.stage == ir::Stage::Geometry) {
            const Value counts = job_pointer(b, offsetof(VertexJob, emit.vertex_counts));
            return b.store({counts, 0, first_, sizeof(uint32_t)}, b.get(emitted_));
        }
        const Value vertices =
            b.s_add(job_pointer(b, offsetof(VertexJob, vertices)), b.s_mul(first_, b.scalar(format_.stride)));
        for (unsigned lane = 0; lane < b.lanes(); ++lane)
            places_[lane] = {vertices, lane * format_.stride};
        if (part != VertexPart::Positions)
            write_varyings();
        if (part != VertexPart::Varyings)
            write_positions(b.imm(0));
    }

private:
    struct Place {
        Value base;
        int64_t offset;
    };

    // This vector's part of an array that the job points to.
    Value job_lanes(int64_t offset) {
        return b.load({job_pointer(b, offset), 0, first_, sizeof(uint32_t)}, Load::Constant);
    }

    // The tessellator's coordinates have so few bits that the differences are exact.
    Value tessellation_coordinate(unsigned component) {
        const Value u = job_lanes(offsetof(VertexJob, patch.u));
        const Value v = job_lanes(offsetof(VertexJob, patch.v));
        if (component < 2)
            return component == 0 ? u : v;
        return shader_.info.input_primitive == ir::Primitive::Triangles ? b.fsub(b.fsub(b.imm_float(1), u), v)
                                                                        : b.imm(0);
    }

    void write_record(uint32_t offset, const RecordLayout& layout) {
        for (size_t slot = 0; slot < layout.size(); ++slot)
            store_transposed(offset + slot * sizeof(Float4), output(layout[slot]));
    }

    void write_varyings() {
        write_record(format_.captured, format_.captured_locations);
        write_record(format_.varyings, format_.locations);
    }

    void write_positions(Value emitted) {
        const Components clip = output(ir::builtin_location(Builtin::Position));
        store_transposed(offsetof(Vertex, clip), clip);
        if (format_.point_size)
            store_transposed(format_.point_size, output(ir::builtin_location(Builtin::PointSize)));
        Value inside = write_distances(Builtin::ClipDistance, format_.clip_distances, key_.clip_mask);
        inside = b.mask_and(
            inside, write_distances(Builtin::CullDistance, format_.cull_distances, format_.cull_mask));
        if (format_.routing) {
            const auto scalar = [this](Builtin builtin) { return output(ir::builtin_location(builtin))[0]; };
            store_transposed(format_.routing, {scalar(Builtin::Layer), scalar(Builtin::ViewportIndex),
                                               scalar(Builtin::EdgeFlag), emitted});
        }
        // Only its primitive knows which viewport a vertex is projected to.
        if (format_.has_viewport)
            store_transposed(0, {b.imm(Vertex::kNeedsClipping), sides_beyond(clip), b.imm(0), b.imm(0)});
        else
            store_transposed(0, project(clip, inside));
    }

    Components output(uint32_t location) {
        Components values = outputs_[location];
        std::ranges::replace(values, Value{}, b.imm(0));
        return values;
    }

    void store_transposed(size_t offset, const Components& values) {
        const Words by_lane = transpose_quads(b, values);
        for (unsigned lane = 0; lane < b.lanes(); ++lane) {
            b.store_piece({places_[lane].base, places_[lane].offset + int64_t(offset)},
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
        if (key_.depth_clip)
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
        for (unsigned axis = 0; axis < (key_.depth_clip ? 3 : 2); ++axis) {
            for (Value beyond :
                 {b.flt(clip[axis], axis == 2 ? near_plane(w) : b.fneg(w)), b.flt(w, clip[axis])}) {
                sides = b.ior(sides, b.select(beyond, b.imm(bit), b.imm(0)));
                bit <<= 1;
            }
        }
        return sides;
    }

    simd::Builder& b;
    const ir::Shader& shader_;
    const VertexFormat& format_;
    const VertexKey& key_;
    Value first_;
    Value index_;
    simd::Variable emitted_;
    simd::Variable strips_begun_;               // a bit for each stream
    std::array<Place, simd::kMaxLanes> places_; // of the vertices that are being written

    std::map<uint32_t, Components> outputs_;
};

} // namespace

void VertexJob::select_all(uint32_t invocations) {
    count = invocations;
    vectors = kAllVectors.data();
    vector_count = divide_up(invocations, vector_lanes());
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
        VertexStage stage(b, shader, format, key, first);
        const Value active = b.ilt(b.lane_index(), b.splat(b.s_sub(count, first)));
        translate_shader(b, shader, environment, stage, bindings, active);
        stage.finish(part);
        b.set(next, b.s_add(b.get(next), b.scalar(1)));
        return b.s_ult(b.get(next), job_scalar(b, offsetof(VertexJob, vector_count)));
    });
}

} // namespace tepui::cpu
