#include "drivers/amd/compiler/vertex_translator.h"

#include "util/bits.h"

#include <cstddef>

namespace tepui::amd {

using ir::Builtin;

void VertexTranslator::shade_vertex(const AttributeKey& key) {
    size_t input = 0;
    for (unsigned location : SetBits(attribute_mask(program))) {
        const Value descriptor = load_constant(integers(32, 4), user_data(VertexBuffers), number(input));
        const Value index = element_index(key, location, input), none = number(0);
        attributes_[location] = key.by_bytes[location] == Format::Undefined
                                    ? call("amdgcn.struct.buffer.load.format.v4f32", floats(32, 4),
                                           {descriptor, index, none, none, none})
                                    : fetch_by_bytes(descriptor, index, describe(key.by_bytes[location]));
        input += sizeof(VertexInput);
    }
    translate_stage(ir::Stage::Vertex);
}

Value VertexTranslator::element_index(const AttributeKey& key, unsigned location, size_t input) {
    const auto word = [&](size_t member) {
        return load_constant(i32, user_data(VertexBuffers), number(input + member));
    };
    Value index = system_value(Builtin::VertexIndex);
    if (key.per_instance >> location & 1) {
        index = vertex_argument(InstanceId);
        if (key.divided >> location & 1)
            index = binary(LLVMUDiv, index, word(offsetof(VertexInput, divisor)));
        index = add(index, user_data(FirstInstance));
    }
    if (key.rebased >> location & 1)
        index = binary(LLVMSub, index, word(offsetof(VertexInput, first_vertex)));
    return index;
}

Value VertexTranslator::fetch_by_bytes(Value descriptor, Value index, const FormatInfo& info) {
    std::array<Value, 4> words, channels;
    words.fill(number(0));
    for (unsigned place = 0; place < info.block_bytes; ++place) {
        const Value byte = call("amdgcn.struct.buffer.load.i8", integers(8),
                                {descriptor, index, number(place), number(0), number(0)});
        Value& word = words[place / 4];
        word = binary(LLVMOr, word, binary(LLVMShl, cast(LLVMZExt, byte, i32), number(place % 4 * 8)));
    }
    for (unsigned which = 0; which < channels.size(); ++which) {
        const Channel& channel = info.color[which];
        if (channel.bits)
            channels[which] = as_integer(decode_channel(
                field(words[channel.offset / 32], channel.offset % 32, channel.bits), channel));
        else if (which == 3)
            channels[which] = info.is_integer() ? number(1) : as_integer(real(1));
        else
            channels[which] = number(0);
    }
    return join(channels);
}

Value VertexTranslator::decode_channel(Value bits, const Channel& channel) {
    constexpr unsigned kHalfMagnitudeBits = 15, kFixedFractionBits = 16;
    const Value unused = number(32 - channel.bits),
                with_sign = binary(LLVMAShr, binary(LLVMShl, bits, unused), unused);
    const auto divide = [&](Value value, uint64_t divisor) {
        return binary(LLVMFMul, value, real(1.0 / static_cast<double>(divisor)));
    };
    const auto from_half = [&](Value half) {
        return cast(LLVMFPExt, as_float(cast(LLVMTrunc, half, integers(16))), f32);
    };
    switch (channel.type) {
    case ChannelType::Unorm: return divide(cast(LLVMUIToFP, bits, f32), low_bits(channel.bits));
    case ChannelType::Snorm:
        return apply("maxnum",
                     {divide(cast(LLVMSIToFP, with_sign, f32), low_bits(channel.bits - 1)), real(-1)});
    case ChannelType::Uscaled: return cast(LLVMUIToFP, bits, f32);
    case ChannelType::Sscaled: return cast(LLVMSIToFP, with_sign, f32);
    case ChannelType::Fixed: return divide(cast(LLVMSIToFP, with_sign, f32), 1 << kFixedFractionBits);
    case ChannelType::Sint: return with_sign;
    case ChannelType::Float: return channel.bits == 16 ? from_half(bits) : bits;
    case ChannelType::Ufloat:
        return from_half(binary(LLVMShl, bits, number(kHalfMagnitudeBits - channel.bits)));
    default: return bits;
    }
}

Value VertexTranslator::load_input(const ir::Immediates& input) {
    return input.location < attributes_.size() ? part(attributes_[input.location], input.component)
                                               : number(0);
}

Value VertexTranslator::system_value(Builtin builtin) {
    switch (builtin) {
    case Builtin::VertexIndex: return add(vertex_argument(VertexId), user_data(BaseVertex));
    case Builtin::InstanceIndex: return add(vertex_argument(InstanceId), user_data(FirstInstance));
    case Builtin::BaseVertex: return user_data(BaseVertex);
    case Builtin::IndexedBaseVertex: return binary(LLVMAnd, user_data(BaseVertex), user_data(IndexedMask));
    case Builtin::BaseInstance: return user_data(FirstInstance);
    case Builtin::DrawIndex: return user_data(DrawIndex);
    default: throw CompileError{"a vertex shader reads a system value that the GPU lacks"};
    }
}

} // namespace tepui::amd
