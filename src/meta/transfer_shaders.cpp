#include "meta/transfer_shaders.h"

#include "meta/screen_program.h"
#include "util/bits.h"

#include <cmath>
#include <cstddef>

namespace tepui::meta {
namespace {

using namespace ir;

const Type* words(unsigned count = 1) {
    return vector_type(Scalar::Uint, count);
}

class TransferBuilder {
public:
    TransferBuilder(Builder& builder, const TransferKey& key) : b(builder), key_(key) {}

    void emit_fragment() {
        if (key_.kind == TransferKind::Clear) {
            const auto part = [&](unsigned index) { return constant(index * kWordBytes); };
            return b.store(builtin(b, Mode::shader_out, Builtin::FragColor, floats(4)),
                           b.vec({part(0), part(1), part(2), part(3)}));
        }
        const Value pixel =
            b.f2i(b.channels(b.load(builtin(b, Mode::system_value, Builtin::FragCoord, floats(4))), 0, 2));
        const Value value =
            key_.kind == TransferKind::Upload ? read_packed(moved(pixel)) : fetch(moved(pixel));
        if (key_.aspect == hal::Aspect::Depth)
            b.store(builtin(b, Mode::shader_out, Builtin::FragDepth, floats(1)), b.channel(value, 0));
        else if (key_.aspect == hal::Aspect::Stencil)
            b.store(builtin(b, Mode::shader_out, Builtin::FragStencil, vector_type(Scalar::Int)),
                    b.channel(value, 0));
        else
            b.store(first_location(b, Mode::shader_out, vector_type(texel_type(), 4)), value);
    }

    void emit_compute() {
        b.shader.info.workgroup_size = {kTransferGroupSize, 1, 1};
        const Value id =
            b.channels(b.load(builtin(b, Mode::system_value, Builtin::GlobalInvocationId, words(3))), 0, 2);
        const Value x = b.channel(id, 0), width = constant(offsetof(TransferConstants, width)),
                    to = constant(offsetof(TransferConstants, to));
        if (key_.kind == TransferKind::Download) {
            Construct* inside = b.begin_if(b.ult(x, width));
            write_packed(place_of(id, to), fetch(moved(id)));
            return b.end(inside);
        }
        // Each invocation has a word of the destination, which the range may cover only in part.
        const Value start = b.iadd(b.iand(to, b.imm(-kWordBytes)), b.imul(x, b.imm(kWordBytes)));
        const Value first = b.umax(start, to),
                    end = b.umin(b.iadd(start, b.imm(kWordBytes)), b.iadd(to, width));
        Construct* inside = b.begin_if(b.ult(first, end));
        const Value value =
            key_.kind == TransferKind::Fill
                ? constant(0)
                : read_word(b.iadd(constant(offsetof(TransferConstants, from)), b.isub(first, to)));
        if (key_.is_aligned)
            b.store(word_at(0, first), value);
        else
            write_bytes(first, value, b.ushr(b.imm(~0u), in_bits(b.isub(first, end))));
        b.end(inside);
    }

private:
    Scalar texel_type() const {
        return key_.aspect == hal::Aspect::Depth || key_.averages ? Scalar::Float : Scalar::Uint;
    }
    // Of the bytes beyond a whole number of words.
    Value in_bits(Value bytes) { return b.imul(b.iand(bytes, b.imm(kWordBytes - 1)), b.imm(8)); }
    Value moved(Value pixel) {
        return b.iadd(pixel, b.vec({constant(offsetof(TransferConstants, x)),
                                    constant(offsetof(TransferConstants, y))}));
    }

    Deref* word_of(Variable*& block, Mode mode, uint32_t length, Value offset) {
        if (!block)
            block = b.shader.add_variable(
                mode, struct_type(
                          "Words",
                          {{.name = "words", .type = array_type(words(), length, kWordBytes), .offset = 0}}));
        return b.deref_array(b.deref_member(b.deref(block), 0), b.udiv(offset, b.imm(kWordBytes)));
    }
    Value constant(size_t offset) {
        return b.load(
            word_of(constants_, Mode::mem_push_const, sizeof(TransferConstants) / kWordBytes, b.imm(offset)));
    }
    Deref* word_at(unsigned slot, Value offset) {
        Deref* word = word_of(buffers_[slot], Mode::mem_ssbo, 0, offset);
        buffers_[slot]->set = kSlotSet;
        buffers_[slot]->binding = static_cast<int32_t>(slot);
        return word;
    }

    Value place_of(Value texel, Value start) {
        const Value row = b.imul(b.channel(texel, 1), constant(offsetof(TransferConstants, row_pitch)));
        return b.iadd(b.iadd(start, row), b.imul(b.channel(texel, 0), b.imm(key_.texel_bytes)));
    }

    Value read_word(Value offset) {
        const Value low = b.load(word_at(1, offset));
        if (key_.is_aligned)
            return low;
        const Value high = b.load(word_at(1, b.iadd(offset, b.imm(kWordBytes - 1))));
        return b.ior(b.ushr(low, in_bits(offset)),
                     b.ishl(b.ishl(high, b.imm(1)), b.isub(b.imm(31), in_bits(offset))));
    }

    // Inside one word, whose other bytes another invocation may be writing.
    void write_bytes(Value offset, Value value, Value mask) {
        Deref* word = word_at(0, offset);
        b.intrinsic(Op::atomic_deref, {word, b.inot(b.ishl(mask, in_bits(offset)))},
                    {.atomic = AtomicOp::And}, 1);
        b.intrinsic(Op::atomic_deref, {word, b.ishl(b.iand(value, mask), in_bits(offset))},
                    {.atomic = AtomicOp::Or}, 1);
    }

    bool has_normalized_depth() const { return key_.aspect == hal::Aspect::Depth && key_.depth_bits < 32; }

    Value read_packed(Value texel) {
        const Value offset = place_of(texel, constant(offsetof(TransferConstants, from)));
        std::array<Value, 4> parts{b.imm(0), b.imm(0), b.imm(0), b.imm(0)};
        for (unsigned index = 0; index < divide_up(key_.texel_bytes, kWordBytes); ++index)
            parts[index] = read_word(b.iadd(offset, b.imm(index * kWordBytes)));
        parts[0] = b.iand(parts[0], b.imm(low_bits(key_.aspect == hal::Aspect::Depth
                                                       ? key_.depth_bits
                                                       : std::min(8 * key_.texel_bytes, 32))));
        if (has_normalized_depth()) {
            // A float cannot hold the reciprocal of 2^24 - 1 closely enough.
            b.exact = true;
            const Value unit = b.imm_float(std::ldexp(1, -key_.depth_bits)),
                        scaled = b.fmul(b.u2f(parts[0]), unit);
            parts[0] = b.ffma(scaled, unit, scaled);
        }
        return b.vec(parts);
    }

    void write_packed(Value offset, Value texel) {
        if (has_normalized_depth()) {
            b.exact = true;
            const Value depth = b.channel(texel, 0);
            texel =
                b.f2u(b.fround(b.fsub(b.fmul(depth, b.imm_float(std::ldexp(1, key_.depth_bits))), depth)));
        }
        const unsigned step = key_.is_aligned ? kWordBytes : 1;
        for (unsigned byte = 0; byte < key_.texel_bytes; byte += step) {
            const Value place = b.iadd(offset, b.imm(byte)), word = b.channel(texel, byte / kWordBytes);
            if (key_.is_aligned)
                b.store(word_at(0, place), word);
            else
                write_bytes(place, b.ushr(word, b.imm(byte % kWordBytes * 8)), b.imm(0xff));
        }
    }

    Value fetch(Value texel) {
        const ImageInfo image{
            .shape = {.dim = key_.dim, .texel = texel_type(), .multisampled = key_.samples > 1}};
        Variable* texture =
            b.shader.add_variable(Mode::uniform, opaque_type(Type::Kind::SampledTexture, image.shape));
        texture->set = kSlotSet;
        texture->binding = 0;
        ImageSources sources;
        sources[ImageSource::Image] = b.deref(texture);
        sources[ImageSource::Coord] = b.channels(texel, 0, image.shape.dimensions());
        const auto read = [&](Value which) -> Value {
            sources[image.shape.multisampled ? ImageSource::Sample : ImageSource::Lod] = which;
            return b.image_op(Op::tex_fetch, image, sources, 4);
        };
        Value sum =
            read(key_.per_sample
                     ? b.load(builtin(b, Mode::system_value, Builtin::SampleId, vector_type(Scalar::Int)))
                     : b.imm(0));
        for (unsigned sample = 1; key_.averages && sample < key_.samples; ++sample)
            sum = b.fadd(sum, read(b.imm(sample)));
        return key_.averages ? b.fmul(sum, b.imm_float(1.0 / key_.samples)) : sum;
    }

    Builder& b;
    const TransferKey& key_;
    Variable* constants_ = nullptr;
    std::array<Variable*, 2> buffers_{};
};

void emit_vertex(Builder& b) {
    const auto system_value = [&](Builtin which) {
        return b.load(builtin(b, Mode::system_value, which, vector_type(Scalar::Int)));
    };
    const Value vertex = system_value(Builtin::VertexIndex);
    const auto far_at = [&](unsigned corner) {
        return b.bcsel(b.ieq(vertex, b.imm(corner)), b.imm_float(3), b.imm_float(-1));
    };
    b.store(builtin(b, Mode::shader_out, Builtin::Position, floats(4)),
            b.vec({far_at(1), far_at(2), b.imm_float(0), b.imm_float(1)}));
    b.store(builtin(b, Mode::shader_out, Builtin::Layer, vector_type(Scalar::Int)),
            system_value(Builtin::InstanceIndex));
}

} // namespace

Ref<hal::Program> create_transfer_program(hal::Device& device, const TransferKey& key) {
    if (key.kind == TransferKind::Fill || key.kind == TransferKind::CopyBuffer ||
        key.kind == TransferKind::Download)
        return create_program(
            device, {{Stage::Compute, [&](Builder& b) { TransferBuilder(b, key).emit_compute(); }}});
    return create_program(device,
                          {{Stage::Vertex, [](Builder& b) { emit_vertex(b); }},
                           {Stage::Fragment, [&](Builder& b) { TransferBuilder(b, key).emit_fragment(); }}});
}

} // namespace tepui::meta
