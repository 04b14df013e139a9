// What only one stage has: its payload and system values, varyings, the tile buffer, and barriers.

#include "drivers/v3d/compiler/translator.h"
#include "util/bits.h"

namespace tepui::v3d {
namespace {

using ir::Builtin;
using ir::Op;

// So many varyings are read at the start. The others wait until they are needed, to spare registers.
constexpr size_t kEarlyVaryings = 16;
constexpr unsigned kLastTargetCode = 7;

} // namespace

void Translator::begin_stage() {
    e.code.scratch_words = divide_up(shader_.info.scratch_size, sizeof(uint32_t));
    e.code.must_switch = shader_.stage != ir::Stage::Vertex;
    if (shader_.stage == ir::Stage::Fragment) {
        first_coverage_ = e.compute(Opcode::Coverage);
        read_varyings(std::min(kEarlyVaryings, variant_.interpolations.size()));
    } else if (shader_.info.shared_size) {
        const unsigned index_bits = invocation_bits(shader_.info.workgroup_invocations());
        const Operand upper =
            e.compute(Opcode::ShiftLeft, Operand::variable(kInvocationRegister), e.literal(index_bits));
        const Operand place = e.compute(Opcode::ShiftRight, upper, e.literal(index_bits - 16));
        shared_base_ = e.compute(Opcode::Add, e.multiply(place, e.literal(shared_stride(shader_))),
                                 e.code.uniform({UniformKind::SharedAddress}));
    }
}

void Translator::end_stage() {
    e.switch_for_last_time();
    if (shader_.stage == ir::Stage::Vertex)
        e.emit({.opcode = Opcode::WaitForRows});
}

void Translator::read_varyings(size_t count) {
    while (varyings_.size() < count) {
        const ir::Interpolation interpolation = variant_.interpolations[varyings_.size()];
        const Operand w =
            Operand::variable(variant_.at_centroid[varyings_.size()] ? kCentroidWRegister : kCenterWRegister);
        const auto glued = [&](Opcode opcode, Operand a, Operand b = {}) {
            const uint32_t result = e.code.new_variable();
            e.emit({.opcode = opcode, .sources = {a, b}, .to = result, .is_glued = true});
            return Operand::variable(result);
        };
        Operand part = Operand::variable(e.code.new_variable());
        e.emit({.to = part.index, .signal = Signal::Varying});
        part = interpolation == ir::Interpolation::Smooth ? glued(Opcode::FMul, part, w) : part;
        const Operand constant{Operand::VaryingConstant};
        varyings_.push_back(interpolation == ir::Interpolation::Flat ? glued(Opcode::Move, constant)
                                                                     : glued(Opcode::FAdd, part, constant));
    }
}

// They can be read only once and in order, so not inside a construct. All are read before the tile buffer is.
void Translator::read_varyings_for(const ir::Instr* instr) {
    const auto note = [&](const ir::Instr* each) {
        if (each->op == Op::load_input)
            read_varyings(each->as<ir::Intrinsic>()->imm.location + 1);
    };
    note(instr);
    if (const ir::Construct* construct = instr->as<ir::Construct>()) {
        for (const ir::Region& region : construct->regions())
            ir::for_each_instr(region, note);
    }
    if (instr->op == Op::store_output || instr->op == Op::load_attachment || instr->op == Op::return_)
        read_varyings(variant_.interpolations.size());
}

// An indirect draw has them in memory.
Operand Translator::draw_value(DrawValue which) {
    if (!variant_.is_indirect || which == DrawValue::DrawIndex)
        return e.code.uniform({UniformKind::DrawValue, static_cast<uint32_t>(which)});
    return access({.results = 1},
                  {e.code.uniform({UniformKind::DrawValueAddress, static_cast<uint32_t>(which)})},
                  {AccessSize::Word, MemoryOperation::Plain, true})[0];
}

void Translator::read_system_value(const ir::Intrinsic* instr) {
    Operands& result = values_[instr->id];
    const auto low_half = [&](uint8_t payload) {
        return e.compute(Opcode::And, Operand::variable(payload), e.literal(UINT16_MAX));
    };
    const auto window_y = [&] {
        const Operand scaled =
            e.compute(Opcode::FMul, e.compute(Opcode::FloatY), e.code.uniform({UniformKind::FlipScale}));
        return e.compute(Opcode::FAdd, scaled, e.code.uniform({UniformKind::FlipOffset}));
    };
    const auto fraction = [&](Operand place) {
        return e.compute(Opcode::FSub, place, e.compute(Opcode::FFloor, place));
    };
    switch (instr->imm.builtin) {
    case Builtin::InstanceIndex: return define(instr, e.compute(Opcode::LoadRow, e.literal(0)));
    case Builtin::VertexIndex:
        return define(instr, e.compute(Opcode::LoadRow, e.literal(variant_.kernel.reads_instance)));
    case Builtin::BaseVertex: return define(instr, draw_value(DrawValue::BaseVertex));
    case Builtin::IndexedBaseVertex: return define(instr, draw_value(DrawValue::IndexedBaseVertex));
    case Builtin::BaseInstance: return define(instr, draw_value(DrawValue::BaseInstance));
    case Builtin::DrawIndex: return define(instr, draw_value(DrawValue::DrawIndex));
    case Builtin::FragCoord:
        result = {e.compute(Opcode::FloatX), window_y(), Operand::variable(kDepthRegister),
                  e.compute(Opcode::Reciprocal, Operand::variable(kCenterWRegister))};
        return;
    case Builtin::FrontFacing:
        return define(instr, e.compute(Opcode::Sub, e.compute(Opcode::IsBackFace), e.literal(1)));
    case Builtin::SampleId:
        return define(instr,
                      variant_.kernel.shades_each_sample ? e.compute(Opcode::SampleIndex) : e.literal(0));
    case Builtin::SamplePosition:
        result = {fraction(e.compute(Opcode::FloatX)), fraction(window_y())};
        return;
    case Builtin::SampleMaskIn:
        return define(instr, variant_.is_multisampled
                                 ? first_coverage_
                                 : e.compute(Opcode::And, first_coverage_, e.literal(1)));
    case Builtin::HelperInvocation:
        e.test(Opcode::Move, Test::Zero, e.compute(Opcode::Coverage));
        return define(instr, e.select(Condition::IfA, e.literal(UINT32_MAX), e.literal(0)));
    case Builtin::LocalInvocationIndex:
        return define(instr, e.compute(Opcode::ShiftRight, Operand::variable(kInvocationRegister),
                                       e.literal(-invocation_bits(shader_.info.workgroup_invocations()))));
    case Builtin::WorkgroupId:
        result = {low_half(kWorkgroupRegister),
                  e.compute(Opcode::ShiftRight, Operand::variable(kWorkgroupRegister), e.literal(-16)),
                  low_half(kInvocationRegister)};
        return;
    case Builtin::WorkgroupCount:
        for (uint32_t axis = 0; axis < instr->components; ++axis)
            result[axis] = e.code.uniform({UniformKind::WorkgroupCount, axis});
        return;
    default: result.fill(e.literal(0));
    }
}

// The stores that it follows have taken the coverage that they found.
void Translator::discard(ir::Value condition) {
    e.finish_lookups();
    e.emit({.opcode = Opcode::SetCoverage, .sources = {e.literal(0)}, .flags = {active_lanes(condition)}});
}

// The threads meet at the switch.
void Translator::barrier(const ir::Intrinsic* instr) {
    e.finish_lookups();
    if (instr->imm.execution_scope < ir::Scope::Workgroup || shader_.stage != ir::Stage::Compute)
        return;
    e.emit({.opcode = Opcode::BarrierIndex, .special = Special::Barrier});
    e.emit({.signal = Signal::Switch, .is_glued = true});
}

uint64_t Translator::color_access(uint32_t location) const {
    const TargetKey& target = variant_.targets[location % kTargets];
    const uint32_t code = kLastTargetCode - location % kTargets;
    return target.has_halves ? to_word(HalfColorAccess{target.words, location < kTargets, code})
                             : to_word(WordColorAccess{target.words, location < kTargets, code});
}

void Translator::write_tile(Opcode opcode, Operand a, Operand b, std::optional<uint64_t> access) {
    const uint32_t word = access.value_or(UINT8_MAX) | UINT32_MAX << DepthAccess::kBits;
    e.switch_for_last_time();
    e.emit({.opcode = opcode,
            .sources = {a, b},
            .special = word == UINT32_MAX ? Special::Tile : Special::TileWithAccess,
            .taken = word == UINT32_MAX ? Operand{} : e.literal(word)});
}

// One access reads all the words of all the samples.
Operand Translator::read_tile(uint32_t location, unsigned component) {
    const TargetKey& target = variant_.targets[location % kTargets];
    const uint32_t first = location < kTargets ? location : location % kTargets + kTargets;
    const unsigned samples = tile_colors_.contains(location) ? 0 : location < kTargets ? 1 : kSamples;
    e.switch_for_last_time();
    for (unsigned index = 0; index < samples * target.words; ++index) {
        const uint32_t word = e.code.new_variable();
        const Operand access = e.literal(color_access(location) | UINT32_MAX << DepthAccess::kBits);
        e.emit({.to = word,
                .signal = index ? Signal::Tile : Signal::TileWithAccess,
                .taken = index ? Operand{} : access});
        tile_colors_[first + index / target.words * kTargets][index % target.words] = Operand::variable(word);
    }
    Operand value = tile_colors_[location][component >> target.has_halves];
    value.unpack = !target.has_halves ? Unpack::None : component % 2 ? Unpack::High : Unpack::Low;
    return value;
}

void Translator::write_fragment_output(const ir::Intrinsic* instr) {
    const uint32_t location = instr->imm.location;
    const Operand value = operand(instr->source(0));
    if (location == ir::builtin_location(Builtin::FragDepth)) {
        const bool is_computed = variant_.kernel.computes_depth;
        return write_tile(Opcode::Move, value, {}, to_word(DepthAccess{is_computed}));
    }
    if (location >= ir::kGenericLocations) {
        const Operand mask =
            location == kCoverageAlphaLocation ? e.compute(Opcode::ToCoverage, value) : value;
        e.finish_lookups();
        return e.emit({.opcode = Opcode::SetCoverage,
                       .sources = {e.compute(Opcode::And, e.compute(Opcode::Coverage), mask)}});
    }
    const TargetKey& target = variant_.targets[location % kTargets];
    Operands& color = outputs_[location];
    color[instr->imm.component] = value;
    if (instr->imm.component + 1 != target.words << target.has_halves)
        return;
    for (unsigned word = 0; word < target.words; ++word) {
        const auto access =
            word == 0 && location < 2 * kTargets ? std::optional(color_access(location)) : std::nullopt;
        if (target.has_halves)
            write_tile(Opcode::PackHalves, color[2 * word], color[2 * word + 1], access);
        else
            write_tile(Opcode::Move, color[word], {}, access);
    }
}

} // namespace tepui::v3d
