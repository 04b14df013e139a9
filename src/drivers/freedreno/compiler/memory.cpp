// Constants, buffers, shared and private memory.

#include "drivers/freedreno/compiler/translator.h"

#include "compiler/ir/builder.h"
#include "drivers/gpu_base/compile_error.h"
#include "util/bits.h"

namespace tepui::freedreno {

using ir::Op;
using enum Operation;

namespace {

constexpr uint32_t kVectorBytes = 16;
constexpr uint32_t kLargestNumber = UINT8_MAX; // of a descriptor or a vector, in an instruction
constexpr uint32_t kLocalReach = 4096;         // of the offset in an access to shared or private memory
constexpr uint32_t kUniformReach = 0x7fff * kVectorBytes;
constexpr uint32_t kLiteralWords = 128; // that are kept free of the program's constants

// An offset as a value, which may be null, plus a number.
std::pair<ir::Value, uint32_t> split_offset(ir::Value offset) {
    if (const std::optional<uint64_t> whole = ir::constant_bits(offset))
        return {nullptr, *whole};
    for (unsigned side = 0; offset->op == Op::iadd && side < 2; ++side) {
        if (const std::optional<uint64_t> part = ir::constant_bits(offset->source(side))) {
            const auto [base, more] = split_offset(offset->source(1 - side));
            return {base, more + *part};
        }
    }
    return {offset, 0};
}

bool is_unchanging(ir::Mode mode) {
    return mode == ir::Mode::mem_ubo || mode == ir::Mode::mem_push_const || mode == ir::Mode::mem_constant;
}

// From SharedAdd or ImageAdd.
Operation atomic_from(Operation first, ir::AtomicOp atomic) {
    constexpr Operation kOperations[] = {SharedAdd, SharedMin, SharedMax, SharedMin,  SharedMax,
                                         SharedAnd, SharedOr,  SharedXor, SharedSwap, SharedSwapIf};
    if (atomic > ir::AtomicOp::CompareExchange)
        throw gpu_base::CompileError{"the driver has no atomics on floats"};
    return static_cast<Operation>(static_cast<int>(kOperations[static_cast<size_t>(atomic)]) -
                                  static_cast<int>(SharedAdd) + static_cast<int>(first));
}

DataType type_of(ir::AtomicOp atomic) {
    return atomic == ir::AtomicOp::IMin || atomic == ir::AtomicOp::IMax ? DataType::S32 : DataType::U32;
}

} // namespace

// The first of the constants that the shader names directly are loaded before it runs.
void Translator::place_constants() {
    uint32_t first = UINT32_MAX, end = 0;
    ir::for_each_instr(shader_.entry->body, [&](ir::Instr* instr) {
        if (instr->op != Op::load_memory || instr->as<ir::Intrinsic>()->imm.mode != ir::Mode::mem_push_const)
            return;
        if (const std::optional<uint64_t> offset = ir::constant_bits(instr->source(1))) {
            first = std::min<uint32_t>(first, *offset);
            end = std::max<uint32_t>(end, *offset + sizeof(uint32_t));
        }
    });
    const uint32_t words = shader_.stage == ir::Stage::Compute ? kComputeConstantWords : kConstantWords;
    binary_.constants_start = end ? first - first % kVectorBytes : 0;
    binary_.constants_bytes = std::min(align_up(end, kVectorBytes) - binary_.constants_start,
                                       4 * (words - kLiteralWords - kDriverConstants));
}

Operand Translator::entry_of(ir::Value resource, uint32_t which) {
    const ir::Immediates& named = resource->as<ir::Intrinsic>()->imm;
    const uint32_t first = program_.table.first_entry(named) + which, last = std::max(named.count, 1u) - 1;
    const uint32_t stride = DescriptorTable::entries_of(named.resource);
    const Operand index = scalar(resource->source(0));
    if (index.kind == Operand::Immediate)
        return literal(first + std::min(index.number, last) * stride);
    const Operand element = out_.compute(MinU, {index, literal(last)});
    return out_.compute(AddU,
                        {stride == 2 ? out_.compute(AddU, {element, element}) : element, literal(first)});
}

Instruction& Translator::access(Operation operation, const Operand& entry, const Operand& coordinates) {
    const Operand index =
        entry.kind == Operand::Immediate && entry.number <= kLargestNumber ? entry : out_.in_register(entry);
    return out_.emit({.operation = operation, .sources = {coordinates, {}, index}, .is_bindless = true});
}

std::pair<Operand, int32_t> Translator::local_address(ir::Value offset) {
    const auto [base, added] = split_offset(offset);
    if (added >= kLocalReach)
        return {out_.in_register(scalar(offset)), 0};
    return {out_.in_register(base ? scalar(base) : literal(0)), added};
}

Operand Translator::word_index(ir::Value offset) {
    const Operand bytes = scalar(offset);
    return bytes.kind == Operand::Immediate ? out_.in_register(literal(bytes.number / 4))
                                            : out_.compute(ShiftRight, {bytes, literal(2)});
}

// The words of a vector that a block reads are loaded together.
void Translator::load_unchanging(const ir::Intrinsic& load) {
    const ir::Mode mode = load.imm.mode;
    const auto [base, added] = split_offset(load.source(1));
    if (mode == ir::Mode::mem_push_const && !base &&
        added - binary_.constants_start < binary_.constants_bytes)
        return define(load, {Operand::Constant, kDriverConstants + (added - binary_.constants_start) / 4});
    const auto key_of = [](const ir::Intrinsic& other) {
        const auto [varying, fixed] = split_offset(other.source(1));
        const bool is_buffer = other.imm.mode == ir::Mode::mem_ubo;
        return std::tuple(is_buffer ? other.source(0) : nullptr, other.imm.mode, varying,
                          fixed / kVectorBytes);
    };
    const uint32_t component = added % kVectorBytes / 4;
    std::vector<std::pair<const ir::Instr*, uint32_t>> members;
    uint32_t first = component, last = component;
    for (ir::Instr* other : block_) {
        if (other->op == Op::load_memory && key_of(*other->as<ir::Intrinsic>()) == key_of(load)) {
            members.emplace_back(other, split_offset(other->source(1)).second % kVectorBytes / 4);
            first = std::min(first, members.back().second);
            last = std::max(last, members.back().second);
        }
    }
    const bool as_vector = !base && added < kUniformReach && mode != ir::Mode::mem_constant;
    binary_.reads_constants_as_buffer |= mode == ir::Mode::mem_push_const;
    const Operand entry = mode == ir::Mode::mem_ubo ? entry_of(load.source(0), as_vector)
                          : mode == ir::Mode::mem_constant
                              ? literal(program_.table.data_entry(shader_.stage))
                              : literal(program_.table.constants_entry() + as_vector);
    const uint32_t start = added - added % kVectorBytes + 4 * first;
    Operand index = literal(as_vector ? start / kVectorBytes : start / 4);
    if (base)
        index = out_.compute(
            ShiftRight,
            {start ? out_.compute(AddU, {scalar(base), literal(start)}) : scalar(base), literal(2)});
    else if (!as_vector || index.number > kLargestNumber)
        index = out_.in_register(index);
    const Operand words = out_.variable(false, last - first + 1);
    Instruction& instruction = access(as_vector ? LoadUniform : LoadImage, entry, index);
    instruction.target = words;
    instruction.offset = as_vector ? static_cast<int32_t>(first) : 0;
    for (const auto& [member, place] : members)
        define(*member, component_of(words, place - first));
}

void Translator::load(const ir::Intrinsic& instr) {
    const ir::Mode mode = instr.imm.mode;
    if (instr.bit_size != 32 || mode == ir::Mode::mem_global)
        throw gpu_base::CompileError{"the driver loads only words, and not from addresses"};
    if (values_[instr.id][0].kind != Operand::None)
        return;
    if (is_unchanging(mode))
        return load_unchanging(instr);
    const Operand result = out_.variable(false, instr.components);
    if (mode == ir::Mode::mem_ssbo) {
        access(LoadImage, entry_of(instr.source(0)), word_index(instr.source(1))).target = result;
    } else {
        const auto [address, offset] = local_address(instr.source(1));
        out_.emit({.operation = mode == ir::Mode::mem_shared ? LoadShared : LoadPrivate,
                   .target = result,
                   .sources = {address},
                   .offset = offset});
    }
    define(instr, result);
}

void Translator::store(const ir::Intrinsic& instr) {
    const ir::Value data = instr.source(2);
    if (data->bit_size != 32 || instr.imm.mode == ir::Mode::mem_global)
        throw gpu_base::CompileError{"the driver stores only words, and not to addresses"};
    const Operand words = out_.gather(std::span(value(data)).first(data->components));
    if (instr.imm.mode == ir::Mode::mem_ssbo) {
        access(StoreImage, entry_of(instr.source(0)), word_index(instr.source(1))).sources[1] = words;
        return;
    }
    const auto [address, offset] = local_address(instr.source(1));
    out_.emit({.operation = instr.imm.mode == ir::Mode::mem_shared ? StoreShared : StorePrivate,
               .sources = {address, words},
               .offset = offset});
}

Operand Translator::resource_atomic(ir::AtomicOp atomic, const Operand& entry, const Operand& coordinates,
                                    ir::Value data, ir::Value expected, bool is_typed) {
    const Operand all =
        expected ? out_.gather({{}, scalar(data), scalar(expected)}) : out_.gather({{}, scalar(data)});
    Instruction& instruction = access(atomic_from(ImageAdd, atomic), entry, coordinates);
    instruction.target = component_of(all, 0);
    instruction.sources[1] = {Operand::Register, all.number + 1, false, static_cast<uint8_t>(all.count - 1)};
    instruction.type = type_of(atomic);
    instruction.is_typed = is_typed;
    return instruction.target;
}

void Translator::atomic(const ir::Intrinsic& instr) {
    const ir::Value data = instr.source(2), expected = instr.source_count > 3 ? instr.source(3) : nullptr;
    if (instr.imm.mode == ir::Mode::mem_ssbo)
        return define(instr, resource_atomic(instr.imm.atomic, entry_of(instr.source(0)),
                                             word_index(instr.source(1)), data, expected, false));
    const Operand values =
        expected ? out_.gather({scalar(data), scalar(expected)}) : out_.in_register(scalar(data));
    const Operand address = out_.in_register(scalar(instr.source(1))), result = out_.variable();
    out_.emit({.operation = atomic_from(SharedAdd, instr.imm.atomic),
               .target = result,
               .sources = {address, values},
               .type = type_of(instr.imm.atomic)});
    define(instr, result);
}

void Translator::barrier(const ir::Immediates& barrier) {
    const bool is_global = barrier.modes.has_any({ir::Mode::mem_ssbo, ir::Mode::uniform});
    if (barrier.semantics != ir::Semantics::None && (is_global || barrier.modes.has(ir::Mode::mem_shared)))
        out_.emit({.operation = Fence,
                   .scopes = static_cast<uint8_t>(kOrdersReads | kOrdersWrites |
                                                  (is_global ? kOrdersLocal | kOrdersGlobal : 0))});
    if (barrier.execution_scope >= ir::Scope::Workgroup)
        out_.emit({.operation = Barrier, .scopes = kOrdersGlobal});
}

} // namespace tepui::freedreno
