#include "drivers/amd/compiler/translator.h"
#include "util/bits.h"

#include <algorithm>
#include <cstddef>

namespace tepui::amd {

namespace {

using ir::Builtin;

class VertexTranslator final : public Translator {
public:
    VertexTranslator(const vulkan_tier::LinkedProgram& linked, const VertexKey& key)
        : Translator(linked, ir::Stage::Vertex), key_(key),
          capture_buffers_(key.captures ? capture_mask(shader) : 0),
          first_vector_(VertexUserData +
                        (capture_buffers_ ? FirstCaptureOffset + std::popcount(capture_buffers_) : 0)) {}

private:
    // The scalar registers that follow the user's while capturing, and the vector ones.
    enum CaptureArgument : unsigned { Config = VertexUserData, FirstIndex, FirstCaptureOffset };
    enum VectorArgument { VertexId = 0, InstanceId = 3, VectorCount };

    void begin_function() override {
        begin(LLVMAMDGPUVSCallConv, std::vector(first_vector_ + VectorCount, i32), first_vector_);
        unsigned index = 0;
        for (unsigned location : SetBits(attribute_mask(program)))
            attributes_[location] = fetch(location, index++ * sizeof(VertexInput));
    }

    Value fetch(unsigned location, size_t input) {
        const auto word = [&](size_t member) {
            return load_constant(i32, argument(VertexBuffers), number(input + member));
        };
        Value index =
            binary(LLVMSub, system_value(Builtin::VertexIndex), word(offsetof(VertexInput, first_vertex)));
        if (key_.per_instance >> location & 1) {
            const Value instance = argument(first_vector_ + InstanceId);
            index = add(argument(FirstInstance),
                        key_.divided >> location & 1
                            ? binary(LLVMUDiv, instance, word(offsetof(VertexInput, divisor)))
                            : instance);
        }
        const Value descriptor = load_constant(integers(32, 4), argument(VertexBuffers), number(input));
        return call("amdgcn.struct.buffer.load.format.v4f32", floats(32, 4),
                    {descriptor, index, number(0), number(0), number(0)});
    }

    Value load_input(const ir::Immediates& input) override {
        return input.location < attributes_.size() ? part(attributes_[input.location], input.component)
                                                   : number(0);
    }

    Value system_value(Builtin builtin) override {
        switch (builtin) {
        case Builtin::VertexIndex: return add(argument(first_vector_ + VertexId), argument(BaseVertex));
        case Builtin::InstanceIndex:
            return add(argument(first_vector_ + InstanceId), argument(FirstInstance));
        case Builtin::BaseVertex: return argument(BaseVertex);
        case Builtin::IndexedBaseVertex: return binary(LLVMAnd, argument(BaseVertex), argument(IndexedMask));
        case Builtin::BaseInstance: return argument(FirstInstance);
        case Builtin::DrawIndex: return argument(DrawIndex);
        default: throw CompileError{"a vertex shader reads a system value that the GPU lacks"};
        }
    }

    void capture() {
        const Value vertex = add(argument(FirstIndex), lane_index());
        for (const ir::Capture& range : shader.captures) {
            const Value descriptor = load_constant(integers(32, 4), argument(CaptureBuffers),
                                                   number(range.buffer * BufferDescriptor::kBytes));
            const Value first_word =
                argument(FirstCaptureOffset + std::popcount(capture_buffers_ & low_bits(range.buffer)));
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
                               output(Builtin::Layer)});
        std::array<Value, 8> distances{};
        for (unsigned index : SetBits(control.clip_mask))
            distances[index] = output(Builtin::ClipDistance, index);
        for (unsigned index : SetBits(control.cull_mask))
            distances[index] = output(Builtin::CullDistance, index - std::bit_width(control.clip_mask));
        for (size_t vector : SetBits(control.distance_vectors))
            std::copy_n(&distances[4 * vector], 4, vectors.emplace_back().begin());
        return vectors;
    }

    void export_outputs() override {
        if (capture_buffers_)
            when(compare(LLVMIntULT, lane_index(), field(argument(Config), 16, 7)), [&] { capture(); });
        const std::vector<std::array<Value, 4>> vectors = positions();
        for (unsigned index = 0; index < vectors.size(); ++index)
            export_words(kPositionTarget + index, vectors[index], index + 1 == vectors.size());
        unsigned target = kParameterTarget;
        for (uint32_t location : parameters_of(program))
            export_words(target++, {output(location, 0), output(location, 1), output(location, 2),
                                    output(location, 3)});
    }

    const VertexKey& key_;
    const unsigned capture_buffers_, first_vector_;
    std::array<Value, hal::kMaxVertexAttributes> attributes_{};
};

} // namespace

Binary compile_vertex(const vulkan_tier::LinkedProgram& program, const VertexKey& key, bool with_assembly) {
    return VertexTranslator(program, key).run(with_assembly);
}

} // namespace tepui::amd
