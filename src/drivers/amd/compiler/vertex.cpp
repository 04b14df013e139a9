// The hardware's vertex stage, which captures and exports vertices. It gets them from a vertex shader, or
// from the ring that a geometry shader has written.

#include "drivers/amd/compiler/geometry_layout.h"
#include "drivers/amd/compiler/vertex_translator.h"
#include "util/bits.h"

#include <algorithm>

namespace tepui::amd {

namespace {

using ir::Builtin;

class VertexExporter final : public VertexTranslator {
public:
    VertexExporter(const vulkan_tier::LinkedProgram& linked, const VertexKey& key, unsigned capture_buffers)
        : VertexTranslator(linked, count_scalars(capture_buffers)), key_(key),
          source_(last_vertex_stage(linked)), capture_buffers_(capture_buffers) {}

private:
    // The scalar registers that follow the user's while capturing.
    enum CaptureArgument : unsigned { Config = VertexUserData, FirstIndex, FirstCaptureOffset };

    static unsigned count_scalars(unsigned capture_buffers) {
        return capture_buffers ? FirstCaptureOffset + std::popcount(capture_buffers)
                               : unsigned{VertexUserData};
    }

    void build() override {
        const unsigned scalars = count_scalars(capture_buffers_);
        begin(LLVMAMDGPUVSCallConv, std::vector(scalars + VertexArgumentCount, i32), scalars);
        if (source_.shader->stage == ir::Stage::Geometry)
            read_ring();
        else
            shade_vertex(key_.attributes);
        if (numbers_primitives(program))
            outputs[{kPrimitiveIdLocation, 0, 0}] = vertex_argument(PrimitiveId);
        if (!capture_buffers_)
            return export_vertex();
        when(compare(LLVMIntULT, lane_index(), field(argument(Config), 16, 7)), [&] {
            for (const ir::Capture& range : source_.shader->captures)
                when(is_in_stream(range.stream), [&] { capture(range); });
        });
        when(is_in_stream(key_.drawn_stream), [&] { export_vertex(); });
    }

    // A vertex is named by its first word in the ring.
    void read_ring() {
        const GeometryLayout layout(program);
        const Value ring = raw_buffer(user_data(GeometryRing), number(kGeometryRingBytes));
        const Value first = multiply(vertex_argument(VertexId), number(sizeof(uint32_t)));
        uint32_t distance = 0;
        for (const compiler::IoUsage& word : source_.usage.outputs) {
            outputs[{word.location, word.component, 0}] =
                call("amdgcn.raw.buffer.load.i32", i32,
                     {ring, add(first, number(distance)), number(0),
                      number(GloballyCoherent | Streaming | DeviceCoherent)});
            distance += layout.output_vertices * kRingGroupLanes * sizeof(uint32_t);
        }
    }

    Value is_in_stream(unsigned stream) const {
        const bool has_streams = source_.shader->stage == ir::Stage::Geometry;
        return compare(LLVMIntEQ, has_streams ? field(argument(Config), 24, 2) : number(0), number(stream));
    }

    void capture(const ir::Capture& range) {
        const Value descriptor = load_constant(integers(32, 4), user_data(CaptureBuffers),
                                               number(range.buffer * BufferDescriptor::kBytes));
        const Value first_word =
            argument(FirstCaptureOffset + std::popcount(capture_buffers_ & low_bits(range.buffer)));
        const Value vertex = add(argument(FirstIndex), lane_index());
        const Value start =
            add(multiply(first_word, number(sizeof(uint32_t))), multiply(vertex, number(range.stride)));
        for (unsigned index = 0; index < range.count; ++index) {
            if (const Value word =
                    output(range.location + (range.component + index) / 4, (range.component + index) % 4))
                call("amdgcn.raw.buffer.store.i32", nothing,
                     {word, descriptor, add(start, number(range.offset + index * sizeof(uint32_t))),
                      number(0), number(0)});
        }
    }

    Value layer_and_viewport() const {
        const Value layer = output(Builtin::Layer), viewport = output(Builtin::ViewportIndex);
        if (!viewport)
            return layer;
        return binary(LLVMOr, layer ? layer : number(0), binary(LLVMShl, viewport, number(16)));
    }

    Value edge_flag() {
        const Value flag = output(Builtin::EdgeFlag);
        return flag ? cast(LLVMZExt, compare(LLVMRealUNE, as_float(flag), real(0)), i32) : nullptr;
    }

    std::vector<std::array<Value, 4>> positions() {
        const PaClVsOutCntl control = position_outputs(program, key_);
        std::vector<std::array<Value, 4>> vectors(1);
        for (unsigned axis = 0; axis < 4; ++axis)
            vectors[0][axis] = output(Builtin::Position, axis) ? output(Builtin::Position, axis) : number(0);
        if (control.has_misc_vector)
            vectors.push_back({control.point_size ? output(Builtin::PointSize) : nullptr, edge_flag(),
                               layer_and_viewport()});
        std::array<Value, 8> distances{};
        for (unsigned index : SetBits(control.clip_mask))
            distances[index] = output(Builtin::ClipDistance, index);
        for (unsigned index : SetBits(control.cull_mask))
            distances[index] = output(Builtin::CullDistance, index - std::bit_width(control.clip_mask));
        for (size_t vector : SetBits(control.distance_vectors))
            std::copy_n(&distances[4 * vector], 4, vectors.emplace_back().begin());
        return vectors;
    }

    void export_vertex() {
        const std::vector<std::array<Value, 4>> vectors = positions();
        for (unsigned index = 0; index < vectors.size(); ++index)
            export_words(kPositionTarget + index, vectors[index], index + 1 == vectors.size());
        unsigned target = kParameterTarget;
        for (uint32_t location : parameters_of(program))
            export_words(target++, {output(location, 0), output(location, 1), output(location, 2),
                                    output(location, 3)});
    }

    const VertexKey& key_;
    const vulkan_tier::LinkedStage& source_;
    const unsigned capture_buffers_;
};

} // namespace

Binary compile_vertex(const vulkan_tier::LinkedProgram& program, const VertexKey& key, bool with_assembly) {
    const unsigned capture_buffers = key.captures ? capture_mask(*last_vertex_stage(program).shader) : 0;
    return VertexExporter(program, key, capture_buffers).run(with_assembly);
}

} // namespace tepui::amd
