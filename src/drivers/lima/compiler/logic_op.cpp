#include "drivers/lima/compiler/compile.h"
#include "drivers/lima/compiler/lowering.h"

namespace tepui::lima {

using namespace ir;

namespace {

constexpr unsigned kChannelBits = 8;

Value load_driver_vector(Builder& b, DriverWord first) {
    return b.vec({load_driver_word(b, first, 0), load_driver_word(b, first, 1), load_driver_word(b, first, 2),
                  load_driver_word(b, first, 3)});
}

Value read_attachment(Builder& b) {
    const Value place =
        b.intrinsic(Op::load_system_value, {}, {.builtin = Builtin::FragCoord}, kMaxComponents);
    ImageSources sources;
    sources[ImageSource::Image] =
        b.intrinsic(Op::resource, {b.imm(0)},
                    {.binding = kAttachmentSlot, .count = 1, .resource = ResourceKind::Texture}, 1);
    sources[ImageSource::Coord] = b.vec(
        {b.channel(place, 0), b.fsub(load_driver_word(b, DriverWord::FrameHeight), b.channel(place, 1))});
    return b.image_op(Op::tex_sample, {{.dim = Dim::Rect}}, sources, kMaxComponents);
}

// Of whole numbers, all of whose steps 16-bit floats hold exactly.
Value common_bits(Builder& b, Value x, Value y) {
    Value sum = b.imm_float(0);
    for (unsigned bit = 0; bit < kChannelBits; ++bit) {
        x = b.fmul(b.ffloor(x), b.imm_float(0.5));
        y = b.fmul(b.ffloor(y), b.imm_float(0.5));
        sum = b.fadd(sum, b.fmul(b.fmul(b.ffract(x), b.ffract(y)), b.imm_float(4 << bit)));
    }
    return sum;
}

} // namespace

void apply_logic_op(Shader& shader) {
    Builder b(shader, *shader.entry);
    b.move_to_end(shader.entry->body);
    std::array<Value, kMaxComponents> color;
    color.fill(b.imm_float(0));
    for (Instr* instr : shader.entry->body) {
        if (instr->op == Op::store_output && is_color(instr->as<Intrinsic>()->imm)) {
            color[instr->as<Intrinsic>()->imm.component] = instr->source(0);
            instr->remove();
        }
    }
    const Value largest = load_driver_vector(b, DriverWord::LargestLevels);
    const auto level = [&](Value value) {
        return b.ffloor(b.fadd(b.fmul(value, largest), b.imm_float(0.5)));
    };
    const Value source = level(b.fsat(b.vec(color)));
    const Value destination = level(read_attachment(b));
    const Value terms[] = {largest, source, destination, common_bits(b, source, destination)};
    Value sum = b.imm_float(0);
    for (unsigned index = 0; index < std::size(terms); ++index)
        sum = b.fadd(sum, b.fmul(terms[index], load_driver_word(b, DriverWord::LogicTerms, index)));
    const Value result = b.fdiv(sum, largest);
    for (uint8_t channel = 0; channel < kMaxComponents; ++channel)
        b.intrinsic(Op::store_output, {b.channel(result, channel)}, {.component = channel});
}

} // namespace tepui::lima
