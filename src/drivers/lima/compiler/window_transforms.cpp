#include "compiler/ir/library.h"
#include "compiler/ir/rewrite.h"
#include "drivers/lima/compiler/lowering.h"
#include "drivers/lima/hardware.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace tepui::lima {

using namespace ir;

namespace {

Value scale_row(Builder& b, Value raw, DriverWord scale, DriverWord offset) {
    return b.fadd(b.fmul(b.channel(raw, 1), load_driver_word(b, scale)), load_driver_word(b, offset));
}

// Null if the instruction needs no change.
Value transform_input(Builder& b, const Intrinsic& input) {
    const auto repeat = [&](std::initializer_list<Value> sources) {
        return b.intrinsic(input.op, sources, input.imm, input.components);
    };
    // It follows memory, and FragCoord runs against it.
    if (input.op == Op::ddy)
        return b.fmul(repeat({input.source(0)}), b.fneg(load_driver_word(b, DriverWord::RowScale)));
    if (input.imm.builtin == Builtin::PointCoord) {
        const Value raw = repeat({});
        return b.vec(
            {b.channel(raw, 0), scale_row(b, raw, DriverWord::SpriteScale, DriverWord::SpriteOffset)});
    }
    if (input.imm.builtin != Builtin::FragCoord)
        return nullptr;
    const Value raw = repeat({});
    return b.vec({b.channel(raw, 0), scale_row(b, raw, DriverWord::RowScale, DriverWord::RowOffset),
                  b.channel(raw, 2), b.fdiv(b.imm_float(1), b.channel(raw, 3))});
}

bool is_pixel_coordinate(Value value) {
    const ir::Swizzle* swizzle = value->as<ir::Swizzle>();
    const Intrinsic* input = swizzle ? value->source(0)->as<Intrinsic>() : nullptr;
    return input && input->op == Op::load_system_value && input->imm.builtin == Builtin::FragCoord &&
           std::all_of(&swizzle->lanes[0], &swizzle->lanes[0] + value->components,
                       [](uint8_t lane) { return lane < 2; });
}

// The power of two in a small constant, as far as a pixel coordinate times it stays a normal half; else 1.
double small_power_in(Value value) {
    constexpr int kLeastExponent = -12;
    const float number = std::bit_cast<float>(static_cast<uint32_t>(constant_bits(value).value_or(0)));
    return number != 0 && std::abs(number) < 1
               ? std::ldexp(1.0, std::max(std::ilogb(number) + 1, kLeastExponent))
               : 1;
}

// Null unless it is (coordinate * other) * small constant, in any order.
Value scale_first(Builder& b, Instr* instr) {
    for (unsigned side = 0; side < 2; ++side) {
        const Value product = instr->source(side), constant = instr->source(1 - side);
        const double power = small_power_in(constant);
        for (unsigned first = 0; first < 2 && product->op == Op::fmul && power < 1; ++first) {
            if (!is_pixel_coordinate(product->source(first)))
                continue;
            const Value scaled = b.fmul(product->source(first), b.imm_float(power));
            return b.fmul(b.fmul(scaled, product->source(1 - first)),
                          b.fmul(constant, b.imm_float(1 / power)));
        }
    }
    return nullptr;
}

} // namespace

Value load_driver_word(Builder& b, DriverWord first, unsigned index) {
    const uint32_t offset = (static_cast<uint32_t>(first) + index) * sizeof(uint32_t);
    return b.intrinsic(Op::load_memory, {b.imm(0), b.imm(offset)},
                       {.align = sizeof(uint32_t), .mode = Mode::mem_push_const}, 1);
}

void transform_position(Shader& shader) {
    Builder b(shader, *shader.entry);
    b.move_to_start(shader.entry->body);
    std::array<Value, kMaxComponents> position{b.imm_float(0), b.imm_float(0), b.imm_float(0),
                                               b.imm_float(1)};
    for (Instr* instr : shader.entry->body) {
        const Intrinsic* store = instr->op == Op::store_output ? instr->as<Intrinsic>() : nullptr;
        if (store && store->imm.location == builtin_location(Builtin::Position)) {
            position[store->imm.component] = store->source(0);
            instr->remove();
        } else if (store && store->imm.location == builtin_location(Builtin::PointSize)) {
            b.move_before(instr);
            instr->set_source(
                0, library::clamp(b, store->source(0), b.imm_float(1), b.imm_float(kMaxPointSize)));
        }
    }
    b.move_to_end(shader.entry->body);
    const Value inverse_w = b.fdiv(b.imm_float(1), position[3]);
    for (uint8_t axis = 0; axis < kMaxComponents; ++axis) {
        Value value = inverse_w;
        // Scaling first gives the reciprocal time to arrive.
        if (axis < 3)
            value =
                b.fadd(b.fmul(b.fmul(position[axis], load_driver_word(b, DriverWord::ViewportScale, axis)),
                              inverse_w),
                       load_driver_word(b, DriverWord::ViewportOffset, axis));
        b.intrinsic(Op::store_output, {value},
                    {.location = builtin_location(Builtin::Position), .component = axis});
    }
}

void scale_pixel_coordinates_first(Shader& shader) {
    rewrite_instrs(shader, [](Builder& b, Instr* instr) {
        const Value value =
            instr->op == Op::fmul && !instr->exact ? scale_first(build_before(b, instr), instr) : nullptr;
        if (value)
            replace(instr, value);
        return value != nullptr;
    });
}

void transform_window_inputs(Shader& shader) {
    rewrite_instrs(shader, [](Builder& b, Instr* instr) {
        if (instr->op != Op::ddy && instr->op != Op::load_system_value)
            return false;
        const Value value = transform_input(build_before(b, instr), *instr->as<Intrinsic>());
        if (value)
            replace(instr, value);
        return value != nullptr;
    });
}

} // namespace tepui::lima
