// What a stage is given in registers, and what it leaves in them.

#include "drivers/freedreno/compiler/translator.h"

#include "util/bits.h"

namespace tepui::freedreno {

using ir::Builtin;
using enum Operation;

namespace {

constexpr float kCoordinateStep = 1.0f / 16;

Operand negated_if(Operand value, bool negates) {
    value.negate ^= negates;
    return value;
}

} // namespace

Operand Translator::input(uint32_t port, uint32_t component, uint32_t count, bool is_half) {
    PortRegisters& given = out_.code.inputs[port];
    if (!given.mask)
        given.first = out_.variable(is_half);
    given.first.count = std::max<uint32_t>({given.first.count, component + 1, count});
    given.mask |= 1 << component;
    return component_of(given.first, component);
}

Operand Translator::driver_constant(uint32_t index) {
    binary_.reads_driver_constants = true;
    return {Operand::Constant, index};
}

Operand Translator::weights(ir::Sampling sampling, bool is_linear) {
    // Interpolation at an offset counts from FragCoord, which is then at the sample.
    const bool is_at_sample =
        key_.interpolates_at_samples || (program_.shades_samples && sampling == ir::Sampling::Center);
    const auto place = static_cast<uint32_t>(is_at_sample ? ir::Sampling::Sample : sampling);
    Operand pair = input(kWeightsPort + place + (is_linear ? 3 : 0), 0, 2);
    pair.count = 2;
    return pair;
}

Operand Translator::read_varying(uint32_t word, const ir::Immediates& how, bool is_half) {
    const bool is_flat = how.interpolation == ir::Interpolation::Flat;
    const Operand result = out_.variable(is_half && !is_flat);
    const Operand second = is_flat
                               ? literal(word)
                               : weights(how.sampling, how.interpolation == ir::Interpolation::NoPerspective);
    out_.emit(
        {.operation = is_flat ? Flat : Interpolate, .target = result, .sources = {literal(word), second}});
    return result;
}

Translator::Components Translator::sample_position(const Operand& sample) {
    const Operand offset = out_.variable(false, 2), index = out_.in_register(sample);
    out_.emit({.operation = SampleOffset,
               .target = offset,
               .sources = {index},
               .type = DataType::F32,
               .mask = 0b11});
    return {out_.compute(AddF, {component_of(offset, 0), float_literal(0.5f)}),
            out_.compute(AddF, {negated_if(component_of(offset, 1), key_.flips_y), float_literal(0.5f)})};
}

Translator::Components Translator::system_value(Builtin builtin) {
    const auto sample = [&] {
        return out_.convert(input(kSamplePort, 0, 1, true), DataType::U16, DataType::U32);
    };
    const auto coverage = [&] {
        const Operand all = input(kCoveragePort, 0);
        return program_.shades_samples || key_.interpolates_at_samples
                   ? out_.compute(And, {all, out_.compute(ShiftLeft, {literal(1), sample()})})
                   : all;
    };
    const auto is_zero = [&](const Operand& tested) {
        const Operand result = out_.variable();
        out_.compute_into(result, CompareS, {tested, literal(0, tested.is_half)}, Condition::Equal);
        return result;
    };
    const auto coordinate = [&](uint32_t axis) {
        const Operand steps = out_.convert(input(kCoordinatesPort, axis, 4), DataType::U32, DataType::F32);
        return axis == 1 && key_.flips_y ? out_.compute(MadF32, {float_literal(-kCoordinateStep), steps,
                                                                 driver_constant(kFlippedHeight)})
                                         : out_.compute(MulF, {steps, float_literal(kCoordinateStep)});
    };
    const auto uniform = [&](uint32_t axis) {
        return out_.in_register({Operand::Register, kFirstUniformRegister + axis});
    };
    switch (builtin) {
    case Builtin::VertexIndex: return {input(kVertexPort, 0)};
    case Builtin::InstanceIndex:
        return {out_.compute(AddU, {input(kInstancePort, 0), driver_constant(kFirstInstanceIndex)})};
    case Builtin::BaseVertex: return {driver_constant(kFirstVertexIndex)};
    case Builtin::IndexedBaseVertex:
        return {out_.compute(And, {driver_constant(kFirstVertexIndex), driver_constant(kIndexedMask)})};
    case Builtin::BaseInstance: return {driver_constant(kFirstInstanceIndex)};
    case Builtin::DrawIndex: return {driver_constant(kDrawIndex)};
    case Builtin::FragCoord:
        return {coordinate(0), coordinate(1), input(kCoordinatesPort, 2), input(kCoordinatesPort, 3)};
    case Builtin::FrontFacing: return {is_zero(input(kFacingPort, 0, 1, true))};
    case Builtin::PointCoord:
        return {read_varying(program_.layout.point_coordinates, {}, false),
                read_varying(program_.layout.point_coordinates + 1, {}, false)};
    case Builtin::SampleId: return {sample()};
    case Builtin::SamplePosition: return sample_position(sample());
    case Builtin::SampleMaskIn: return {coverage()};
    case Builtin::HelperInvocation: return {is_zero(coverage())};
    case Builtin::WorkgroupId: return {uniform(0), uniform(1), uniform(2)};
    case Builtin::WorkgroupCount:
        return {driver_constant(kWorkgroupCounts), driver_constant(kWorkgroupCounts + 1),
                driver_constant(kWorkgroupCounts + 2)};
    case Builtin::LocalInvocationIndex: {
        const std::array<uint32_t, 3>& size = shader_.info.workgroup_size;
        Operand index = input(kLocalPort, 0, 3);
        for (uint32_t axis = 1, stride = size[0]; axis < 3; stride *= size[axis++]) {
            if (size[axis] > 1)
                index = out_.compute(
                    AddU, {index, out_.compute(MulLow, {input(kLocalPort, axis), literal(stride)})});
        }
        return {index};
    }
    // The rest need a feature that the driver lacks, and are zero without it.
    default: return {literal(0), literal(0), literal(0), literal(0)};
    }
}

void Translator::slope(const ir::Intrinsic& instr) {
    const bool is_x = instr.op == ir::Op::ddx;
    const Operand source = out_.in_register(scalar(instr.source(0))), result = out_.variable();
    out_.emit({.operation = instr.imm.fine ? (is_x ? FineSlopeX : FineSlopeY) : (is_x ? SlopeX : SlopeY),
               .target = result,
               .sources = {source},
               .type = DataType::F32,
               .mask = 1});
    binary_.needs_whole_quads |= instr.imm.fine;
    values_[instr.id][0] = negated_if(result, !is_x && key_.flips_y);
}

void Translator::set_output(uint32_t port, std::span<const Operand> values) {
    uint8_t mask = 0;
    for (size_t index = 0; index < values.size(); ++index)
        mask |= (values[index].kind != Operand::None) << index;
    if (!mask)
        return;
    values = values.first(std::bit_width(mask));
    Operand first = out_.gather(values);
    // Outputs are never spilled, so a variable that a loop carries is not made one.
    if (out_.code.variables[variable_of(first.number)].is_phi)
        out_.move(first = out_.variable(first.is_half), values[0]);
    out_.code.outputs[port] = {first, mask};
}

Operand Translator::stored(uint32_t location, uint32_t component, uint32_t blend_index) {
    for (const ir::Intrinsic* store : stores_) {
        if (store->imm.location == location && store->imm.component == component &&
            store->imm.blend_index == blend_index)
            return scalar(store->source(0));
    }
    return {};
}

void Translator::write_vertex_outputs() {
    const VertexLayout& layout = program_.layout;
    for (uint32_t group = 0; group < layout.groups.size(); ++group) {
        Components values;
        for (uint32_t index = 0; index < layout.groups[group].count; ++index) {
            const VertexLayout::Word& word = layout.words[layout.groups[group].first + index];
            values[index] = stored(word.location, word.component);
        }
        set_output(group, values);
    }
}

// A colour that was computed in halves leaves in them.
void Translator::write_color(uint32_t port, uint32_t location, uint32_t blend_index) {
    Components words, halves;
    bool has_halves = false, needs_words = key_.integer_targets >> port & 1;
    for (const ir::Intrinsic* store : stores_) {
        if (store->imm.location != location || store->imm.blend_index != blend_index)
            continue;
        const ir::Value color = store->source(0);
        const Operand word = words[store->imm.component] = scalar(color);
        const float number = std::bit_cast<float>(word.number);
        if (color->op == ir::Op::f2f) {
            halves[store->imm.component] = scalar(color->source(0));
            has_halves = true;
        } else if (word == literal(word.number) && (number == 0 || number == 1)) {
            halves[store->imm.component] = float_literal(number, true);
        } else {
            needs_words = true;
        }
    }
    Components& values = has_halves && !needs_words ? halves : words;
    if (key_.exchanged_targets >> (port - blend_index) & 1)
        std::swap(values[0], values[2]);
    set_output(port, values);
}

void Translator::write_fragment_outputs() {
    const compiler::ShaderUsage& usage = program_.linked[ir::Stage::Fragment].usage;
    const uint32_t everywhere = ir::builtin_location(Builtin::FragColor);
    std::array<std::optional<uint32_t>, 4> shared; // the first port of each kind of target
    for (uint32_t port = 0; port < hal::kMaxColorAttachments; ++port) {
        std::optional<uint32_t>& first =
            shared[(key_.exchanged_targets >> port & 1) + 2 * (key_.integer_targets >> port & 1)];
        if (port == 1 && (usage.output_mask(0, 1) || usage.output_mask(everywhere, 1)))
            write_color(port, usage.output_mask(0, 1) ? 0 : everywhere, 1);
        else if (!usage.output_mask(everywhere))
            write_color(port, port, 0);
        else if (first)
            out_.code.outputs[port] = out_.code.outputs[*first];
        else
            write_color(*(first = port), everywhere, 0);
    }
    const auto write = [&](Port port, Builtin builtin) {
        set_output(port, std::array{stored(ir::builtin_location(builtin), 0)});
    };
    write(kDepthPort, Builtin::FragDepth);
    write(kStencilPort, Builtin::FragStencil);
    if (!key_.ignores_coverage)
        write(kCoveragePort, Builtin::SampleMask);
}

} // namespace tepui::freedreno
