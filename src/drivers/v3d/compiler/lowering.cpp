#include "drivers/v3d/compiler/lowering.h"

#include "compiler/ir/clone.h"
#include "compiler/ir/library.h"
#include "util/bits.h"

#include <algorithm>

namespace tepui::v3d {

using namespace ir;

Variant::Variant(const Compiler& compiler, Stage stage)
    : program(compiler), shader(clone(compiler.shader(stage))), b(*shader, *shader->entry) {}

Value Variant::uniform(const Uniform& which) {
    const size_t index = std::ranges::find(uniforms, which) - uniforms.begin();
    if (index == uniforms.size())
        uniforms.push_back(which);
    return b.intrinsic(Op::load_memory, {b.imm(0), b.imm(kDriverUniforms + index * sizeof(uint32_t))},
                       {.align = sizeof(uint32_t), .mode = Mode::mem_push_const}, 1);
}

Value Variant::load_input(uint32_t location, uint8_t component) {
    return b.intrinsic(Op::load_input, {}, {.location = location, .component = component}, 1);
}

void Variant::store_output(uint32_t location, uint8_t component, Value value) {
    b.intrinsic(Op::store_output, {value}, {.location = location, .component = component});
}

void Variant::take_outputs() {
    for (Instr* instr : shader->entry->body) {
        if (instr->op != Op::store_output)
            continue;
        const Immediates& place = instr->as<Intrinsic>()->imm;
        if (place.blend_index == 0)
            outputs_[{place.location, place.component}] = instr->source(0);
        instr->remove();
    }
    b.move_to_end(shader->entry->body);
}

Value Variant::output(uint32_t location, uint8_t component) const {
    const auto found = outputs_.find({location, component});
    return found == outputs_.end() ? nullptr : found->second;
}

Value Variant::output_or_zero(uint32_t location, uint8_t component) {
    const Value value = output(location, component);
    return value ? value : b.imm(0);
}

namespace {

double greatest(const Channel& channel) {
    return static_cast<double>(low_bits(channel.bits - (channel.type == ChannelType::Snorm)));
}

} // namespace

Value to_field(Builder& b, Value value, const Channel& channel) {
    constexpr unsigned kHalfMagnitudeBits = 15;
    switch (channel.type) {
    case ChannelType::Unorm: return b.f2i(b.fround(b.fmul(b.fsat(value), b.imm_float(greatest(channel)))));
    case ChannelType::Snorm:
        value = library::clamp(b, value, b.imm_float(-1), b.imm_float(1));
        return b.f2i(b.fround(b.fmul(value, b.imm_float(greatest(channel)))));
    case ChannelType::Float: return channel.bits == 32 ? value : b.u2u(b.convert(Op::f2f, value, 16));
    case ChannelType::Ufloat:
        value = b.u2u(b.convert(Op::f2f, b.fmax(value, b.imm_float(0)), 16));
        return b.ushr(value, b.imm(kHalfMagnitudeBits - channel.bits));
    default: return value;
    }
}

Value from_field(Builder& b, Value field, const Channel& channel) {
    if (channel.type != ChannelType::Unorm && channel.type != ChannelType::Snorm)
        return field;
    return b.fmax(b.fmul(b.i2f(field), b.imm_float(1 / greatest(channel))), b.imm_float(-1));
}

} // namespace tepui::v3d
