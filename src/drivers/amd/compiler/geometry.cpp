// The hardware's geometry stage: a vertex shader and then a geometry shader, in one wave.

#include "compiler/lower/vertex_inputs.h"
#include "drivers/amd/compiler/geometry_layout.h"
#include "drivers/amd/compiler/vertex_translator.h"

#include <algorithm>

namespace tepui::amd {

namespace {

using ir::Builtin;
using ir::Op;
using ir::Stage;

class GeometryTranslator final : public VertexTranslator {
public:
    GeometryTranslator(const vulkan_tier::LinkedProgram& linked, const AttributeKey& key)
        : VertexTranslator(linked, FirstOfVertex), key_(key), layout_(linked) {
        first_user_data = FirstUserData;
    }

private:
    // Each register of corners has the lanes of two vertices.
    enum Argument : unsigned {
        RingOffset = 2,
        WaveInfo = 3,
        FirstUserData = 8,
        FirstCorners = FirstUserData + unsigned{VertexUserData},
        MiddleCorners,
        PrimitiveIndex,
        Invocation,
        LastCorners,
        FirstOfVertex,
    };
    enum Message : unsigned { Cut = 0x12, Emit = 0x22, Done = 0x03 };

    void build() override {
        begin(LLVMAMDGPUGSCallConv, std::vector(FirstOfVertex + unsigned{VertexArgumentCount}, i32),
              FirstCorners);
        call("amdgcn.init.exec", nothing, {number(~uint64_t{0}, 64)});
        vertices_ = declare_shared(kWaveLanes * layout_.input_stride() * sizeof(uint32_t));
        const Value lane = lane_index();
        when(compare(LLVMIntULT, lane, field(argument(WaveInfo), 0, 8)), [&] {
            shade_vertex(key_);
            pass_vertex(lane);
        });
        LLVMBuildFence(builder, LLVMAtomicOrderingAcquireRelease, false, "");
        when(compare(LLVMIntULT, lane, field(argument(WaveInfo), 8, 8)), [&] { shade_primitive(); });
    }

    Value shared_word(Value vertex, size_t word) const {
        const Value first = multiply(vertex, number(layout_.input_stride() * sizeof(uint32_t)));
        return offset(vertices_, add(first, number(word * sizeof(uint32_t))));
    }

    void pass_vertex(Value lane) {
        for (size_t index = 0; index < layout_.inputs.size(); ++index) {
            const Value word = output(layout_.inputs[index].location, layout_.inputs[index].component);
            LLVMBuildStore(builder, word ? word : number(0), shared_word(lane, index));
        }
    }

    void shade_primitive() {
        for (unsigned stream = 0; stream < layout_.stream_count; ++stream) {
            emitted_[stream] = declare_local(i32);
            LLVMBuildStore(builder, number(0), emitted_[stream]);
        }
        translate_stage(Stage::Geometry);
        // The vertex stage may read the ring as soon as the message is sent.
        LLVMBuildFence(builder, LLVMAtomicOrderingRelease, false, "");
        send(Done, 0);
    }

    Value load_input(const ir::Immediates& input) override {
        if (shader->stage == Stage::Vertex)
            return VertexTranslator::load_input(input);
        constexpr Argument kCorners[] = {FirstCorners, MiddleCorners, LastCorners};
        const unsigned corner = input.location / compiler::kLocationsPerVertex;
        if (corner >= compiler::vertices_in(shader->info.input_primitive))
            return number(0);
        const compiler::IoUsage word{input.location % compiler::kLocationsPerVertex, input.component};
        const Value vertex = field(argument(kCorners[corner / 2]), corner % 2 * 16, 16);
        return LLVMBuildLoad2(
            builder, i32,
            shared_word(vertex, std::ranges::find(layout_.inputs, word) - layout_.inputs.begin()), "");
    }

    Value system_value(Builtin builtin) override {
        switch (builtin) {
        case Builtin::PrimitiveId: return argument(PrimitiveIndex);
        case Builtin::InvocationId: return field(argument(Invocation), 0, 7);
        default: return VertexTranslator::system_value(builtin);
        }
    }

    Value translate_special(const ir::Intrinsic& intrinsic) override {
        switch (intrinsic.op) {
        case Op::emit_vertex: emit_vertex(intrinsic.imm.stream); return nullptr;
        case Op::end_primitive: send(Cut, intrinsic.imm.stream); return nullptr;
        default: return Translator::translate_special(intrinsic);
        }
    }

    void send(Message message, unsigned stream) {
        call("amdgcn.s.sendmsg", nothing, {number(stream << 8 | message), field(argument(WaveInfo), 16, 8)});
    }

    // Each lane has a record, in which the vertices of one output word lie together.
    Value stream_descriptor(unsigned stream) const {
        const uint32_t record_bytes = layout_.stream_words() * sizeof(uint32_t);
        auto descriptor =
            unpack<BufferDescriptor>(raw_descriptor(amd::join(0, kAddressHigh), kWaveLanes).data());
        descriptor.stride = record_bytes;
        descriptor.swizzled = descriptor.adds_lane = true;
        descriptor.log_index_stride = std::countr_zero(kRingGroupLanes);
        descriptor.bounds = Bounds::None;
        const std::array<uint32_t, 4> words = words_of(descriptor);
        return join(std::array{add(user_data(GeometryRing), number(stream * kWaveLanes * record_bytes)),
                               number(words[1]), number(words[2]), number(words[3])});
    }

    void emit_vertex(unsigned stream) {
        const Value vertex = LLVMBuildLoad2(builder, i32, emitted_[stream], "");
        when(compare(LLVMIntULT, vertex, number(shader->info.output_vertices)), [&] {
            Value place = multiply(vertex, number(sizeof(uint32_t)));
            for (const compiler::IoUsage& which : usage->outputs) {
                if (const Value word = output(which.location, which.component))
                    call("amdgcn.raw.buffer.store.i32", nothing,
                         {word, stream_descriptor(stream), place, argument(RingOffset),
                          number(GloballyCoherent | Streaming | Swizzled)});
                place = add(place, number(layout_.output_vertices * sizeof(uint32_t)));
            }
            send(Emit, stream);
            LLVMBuildStore(builder, add(vertex, number(1)), emitted_[stream]);
        });
        outputs.clear();
    }

    const AttributeKey& key_;
    const GeometryLayout layout_;
    Value vertices_ = nullptr;                      // in shared memory
    std::array<Value, hal::kMaxStreams> emitted_{}; // counts of vertices
};

} // namespace

Binary compile_geometry(const vulkan_tier::LinkedProgram& program, const AttributeKey& key,
                        bool with_assembly) {
    return GeometryTranslator(program, key).run(with_assembly);
}

} // namespace tepui::amd
