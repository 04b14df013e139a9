// Loads, stores and atomics, all through the texture unit. It has no bounds, so each access to a buffer has
// its own.

#include "drivers/v3d/compiler/translator.h"
#include "util/bits.h"

namespace tepui::v3d {
namespace {

using ir::Mode;
using ir::Op;

constexpr uint32_t kLine = 4 * kWordBytes;
// How many instructions on, loads of the same line are looked for.
constexpr unsigned kLongestSearch = 48;

struct SplitOffset {
    ir::Value variable = nullptr;
    uint32_t constant = 0;
};

SplitOffset split(ir::Value offset) {
    if (const std::optional<uint64_t> bits = ir::constant_bits(offset))
        return {nullptr, static_cast<uint32_t>(*bits)};
    const std::optional<uint64_t> added =
        offset->op == Op::iadd ? ir::constant_bits(offset->source(1)) : std::nullopt;
    if (!added)
        return {offset};
    const SplitOffset inner = split(offset->source(0));
    return {inner.variable, static_cast<uint32_t>(inner.constant + *added)};
}

bool is_whole_lines(ir::Value offset, unsigned depth = 0) {
    constexpr unsigned kDeepest = 4;
    if (const std::optional<uint64_t> bits = ir::constant_bits(offset))
        return *bits % kLine == 0;
    const auto source_is = [&](unsigned index) {
        return depth < kDeepest && is_whole_lines(offset->source(index), depth + 1);
    };
    switch (offset->op) {
    case Op::ishl: return ir::constant_bits(offset->source(1)).value_or(0) % 32 >= 4 || source_is(0);
    case Op::imul: return source_is(1) || source_is(0);
    case Op::iadd: return source_is(1) && source_is(0);
    default: return false;
    }
}

bool is_buffer(Mode mode) {
    return mode == Mode::mem_ubo || mode == Mode::mem_ssbo;
}

uint16_t binding_of(const ir::Intrinsic* instr) {
    return instr->source(0)->as<ir::Intrinsic>()->imm.binding;
}

// The loads of memory that cannot change, in one line with this one and soon after it. By word.
std::array<const ir::Instr*, 4> neighbours_of(const ir::Intrinsic* load, const SplitOffset& place) {
    std::array<const ir::Instr*, 4> loads{};
    loads[place.constant % kLine / kWordBytes] = load;
    const Mode mode = load->imm.mode;
    if ((mode != Mode::mem_ubo && mode != Mode::mem_push_const && mode != Mode::mem_constant) ||
        (place.variable && !is_whole_lines(place.variable)))
        return loads;
    const ir::Instr* other = load->next;
    for (unsigned count = 0; other && count < kLongestSearch; ++count, other = other->next) {
        if (other->op != Op::load_memory || other->as<ir::Intrinsic>()->imm.mode != mode ||
            other->source(0) != load->source(0))
            continue;
        const SplitOffset its = split(other->source(1));
        if (its.variable == place.variable && its.constant / kLine == place.constant / kLine &&
            its.constant != place.constant)
            loads[its.constant % kLine / kWordBytes] = other;
    }
    return loads;
}

} // namespace

MemoryOperation operation_of(ir::AtomicOp op) {
    using enum MemoryOperation;
    constexpr MemoryOperation kOperations[] = {Add, IMin, IMax, UMin,     UMax,
                                               And, Or,   Xor,  Exchange, CompareExchange};
    if (static_cast<size_t>(op) >= std::size(kOperations))
        throw CompileError{"V3D has no atomic operations on floats"};
    return kOperations[static_cast<size_t>(op)];
}

Operand Translator::sum(Operand a, uint32_t constant) {
    return constant ? e.compute(Opcode::Add, a, e.literal(constant)) : a;
}

// A load from a buffer is kept inside it. A store's offset is left for the caller to test.
Translator::Address Translator::address_of(const ir::Intrinsic* instr, ir::Value variable_part,
                                           uint32_t constant_part, uint32_t bytes) {
    const Operand offset = variable_part ? operand(variable_part) : Operand{};
    switch (instr->imm.mode) {
    case Mode::mem_push_const:
        return {e.code.uniform({UniformKind::ConstantsAddress, constant_part}), offset};
    case Mode::mem_constant: return {e.code.uniform({UniformKind::TableAddress, constant_part}), offset};
    case Mode::mem_shared:
        return {shared_base_, offset ? sum(offset, constant_part) : e.literal(constant_part)};
    case Mode::function_temp:
        // A word of each lane, and then the next word.
        return {e.code.scratch_base(), offset ? e.compute(Opcode::ShiftLeft, sum(offset, constant_part),
                                                          e.literal(std::countr_zero(kLanes)))
                                              : e.literal(constant_part * kLanes)};
    default: break;
    }
    if (!is_buffer(instr->imm.mode))
        throw CompileError{"V3D's shaders cannot follow device addresses"};
    const bool is_load = instr->op == Op::load_memory;
    const Operand base =
        e.code.uniform({is_load ? UniformKind::LoadAddress : UniformKind::StoreAddress,
                        offset ? 0 : constant_part, binding_of(instr), static_cast<uint16_t>(bytes)});
    if (!offset || !is_load)
        return {base, offset ? sum(offset, constant_part) : offset};
    const Uniform last{UniformKind::LastOffset, bytes, binding_of(instr),
                       static_cast<uint16_t>(bytes > kWordBytes ? kLine : kWordBytes)};
    return {base, e.compute(Opcode::UMin, sum(offset, constant_part), e.code.uniform(last))};
}

std::vector<Operand> Translator::access(Lookup lookup, const Address& address, MemoryAccess how,
                                        Condition condition) {
    const auto word = static_cast<uint32_t>(to_word(how) | UINT32_MAX << MemoryAccess::kBits);
    lookup.inputs.push_back({.opcode = address.offset ? Opcode::Add : Opcode::Move,
                             .sources = {address.base, address.offset},
                             .special = word == UINT32_MAX ? Special::Address : Special::AddressWithAccess,
                             .flags = {condition},
                             .taken = word == UINT32_MAX ? Operand{} : e.literal(word)});
    return e.start(std::move(lookup));
}

void Translator::load(const ir::Intrinsic* instr) {
    const SplitOffset place = split(instr->source(1));
    if (values_[instr->id][0])
        return;
    if (instr->bit_size != 32 || instr->components != 1)
        throw CompileError{"V3D's shaders load only words"};
    if (instr->imm.mode == Mode::mem_push_const && !place.variable)
        return define(
            instr, e.code.uniform(place.constant < kDriverUniforms
                                      ? Uniform{UniformKind::Constant, place.constant}
                                      : variant_.uniforms[(place.constant - kDriverUniforms) / kWordBytes]));
    const std::array<const ir::Instr*, 4> loads = neighbours_of(instr, place);
    unsigned present = 0;
    for (unsigned word = 0; word < loads.size(); ++word)
        present |= (loads[word] != nullptr) << word;
    // A vector that is clamped must stay in one line.
    const bool is_clamped_vector =
        place.variable && is_buffer(instr->imm.mode) && !std::has_single_bit(present);
    const unsigned first = is_clamped_vector ? 0 : std::countr_zero(present),
                   count = std::bit_width(present) - first;
    const Address address = address_of(
        instr, place.variable, place.constant / kLine * kLine + first * kWordBytes, count * kWordBytes);
    const MemoryAccess how{count == 1 ? AccessSize::Word : static_cast<AccessSize>(count),
                           MemoryOperation::Plain, shader_.stage != ir::Stage::Fragment};
    const std::vector<Operand> words = access({.results = count}, address, how);
    for (unsigned word : SetBits(present))
        define(loads[word], words[word - first]);
}

void Translator::store(const ir::Intrinsic* instr) {
    const SplitOffset place = split(instr->source(1));
    const ir::Value data = instr->source(2);
    const bool is_atomic = instr->op == Op::atomic_memory;
    if (data->bit_size != 32)
        throw CompileError{"V3D's shaders store only words"};
    // Helpers have their own scratch memory.
    MemoryAccess how{AccessSize::Word, is_atomic ? operation_of(instr->imm.atomic) : MemoryOperation::Plain,
                     instr->imm.mode != Mode::function_temp || shader_.stage != ir::Stage::Fragment};
    for (unsigned component = 0; component < data->components; ++component) {
        Lookup lookup{.results = is_atomic};
        if (how.operation == MemoryOperation::CompareExchange) {
            lookup.add(Special::Data, operand(instr->source(3)));
            how.size = AccessSize::Words2;
        }
        lookup.add(Special::Data, operand(data, component));
        const Address address =
            address_of(instr, place.variable, place.constant + component * kWordBytes, kWordBytes);
        Condition lanes = Condition::IfNotA;
        if (is_buffer(instr->imm.mode) && address.offset) {
            e.test(Opcode::Sub, Test::Carry,
                   e.code.uniform({UniformKind::LastOffset, kWordBytes, binding_of(instr), kWordBytes}),
                   address.offset);
            lanes = only_active(lanes);
        } else {
            lanes = active_lanes();
        }
        const std::vector<Operand> old = access(std::move(lookup), address, how, lanes);
        if (is_atomic)
            define(instr, old[0]);
    }
}

} // namespace tepui::v3d
