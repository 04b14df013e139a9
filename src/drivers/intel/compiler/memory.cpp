// Constants, buffers, shared memory and scratch.

#include "drivers/intel/compiler/translator.h"

#include "compiler/ir/builder.h"
#include "util/bits.h"

namespace tepui::intel {

using ir::Mode;

namespace {

constexpr unsigned kVectorBytes = 16;
constexpr uint32_t kCommits = 1 << 5;           // a fence answers when it is done
constexpr uint32_t kScatteredWords = 1 << 1;    // in the control of such a message
constexpr uint32_t kBarrierNumber = 0x8f000000; // in word 2 of the first register
constexpr unsigned kBarrierWord = 2;

// By ir::AtomicOp.
constexpr AtomicOperation kAtomics[] = {AtomicOperation::Add,         AtomicOperation::SignedMin,
                                        AtomicOperation::SignedMax,   AtomicOperation::UnsignedMin,
                                        AtomicOperation::UnsignedMax, AtomicOperation::And,
                                        AtomicOperation::Or,          AtomicOperation::Xor,
                                        AtomicOperation::Exchange,    AtomicOperation::CompareExchange};

uint64_t untyped(Data1Operation operation, uint32_t surface, unsigned words, unsigned lanes) {
    const ChannelControl control{0xf & 0xfu << words, lanes == kLanesPerRegister ? 2u : 1u};
    return to_word(Data1Message{surface, static_cast<uint32_t>(to_word(control)), operation});
}

// The part that varies, which may be null, and the rest.
std::pair<ir::Value, uint32_t> split_offset(ir::Value offset) {
    if (const auto known = ir::constant_bits(offset))
        return {nullptr, *known};
    for (unsigned side = 0; offset->op == ir::Op::iadd && side < 2; ++side) {
        if (const auto known = ir::constant_bits(offset->source(side)))
            return {offset->source(1 - side), *known};
    }
    return {offset, 0};
}

} // namespace

void Translator::only_for_live_pixels(Operation& operation) const {
    if (!has_live_flag_)
        return;
    operation.predicate = Predicate::Lane;
    operation.flag = kLiveFlag;
}

uint32_t Translator::memory_surface(const ir::Intrinsic& access) {
    return access.imm.mode == Mode::mem_shared ? static_cast<uint32_t>(SpecialSurface::Shared)
                                               : binding_index(buffer_of(access));
}

Operand Translator::read_words(uint32_t surface, const Operand& offset, unsigned count) {
    const Send what{Unit::Data1, untyped(Data1Operation::Read, surface, count, e_.lanes), false,
                    count * e_.value_registers};
    return e_.send(what, std::array{Piece{offset}}).target;
}

// The lanes' words are interleaved.
void Translator::access_scratch(const ir::Intrinsic& access) {
    const bool writes = access.op == ir::Op::store_memory;
    const Operand row = e_.compute(
        Opcode::Shl, {read(access.source(1), Type::UD), immediate(std::countr_zero(e_.lanes / kWordBytes))});
    const Operand first = e_.compute(Opcode::Add, {row, e_.lane_numbers()});
    const Data0Message message{static_cast<uint32_t>(SpecialSurface::Stateless),
                               kScatteredWords | (e_.lanes > kLanesPerRegister),
                               writes ? Data0Operation::WriteWords : Data0Operation::ReadWords};
    for (unsigned component = 0; component < (writes ? access.source(2) : &access)->components; ++component) {
        std::vector<Piece> pieces{
            {general(0), 1},
            {component ? e_.compute(Opcode::Add, {first, immediate(component * e_.lanes)}) : first}};
        if (writes)
            pieces.push_back({read(access.source(2), Type::F, component)});
        values_[access.id][component] =
            e_.send({Unit::Data0, to_word(message), true, writes ? 0 : e_.value_registers, writes}, pieces, 1)
                .target;
    }
}

void Translator::load_memory(const ir::Intrinsic& load) {
    const Mode mode = load.imm.mode;
    if (load.bit_size != 32)
        refuse(load);
    if (mode == Mode::function_temp)
        return access_scratch(load);
    Components& result = values_[load.id];
    if (mode == Mode::mem_ssbo || mode == Mode::mem_shared) {
        const Operand words =
            read_words(memory_surface(load), read(load.source(1), Type::UD), load.components);
        for (unsigned component = 0; component < load.components; ++component)
            result[component] = e_.part(words, component);
        return;
    }
    // What never changes is pushed, or read a vector at a time.
    const auto split = split_offset(load.source(1));
    const ir::Value varying = split.first;
    for (unsigned component = 0; component < load.components; ++component) {
        const uint32_t offset = split.second + component * kWordBytes;
        if (const auto pushed = varying ? std::nullopt : pushed_word(buffer_of(load), offset)) {
            result[component] = *pushed;
            continue;
        }
        const uint32_t surface = memory_surface(load), start = offset / kVectorBytes * kVectorBytes;
        const Operand words = cached({surface, varying ? varying->id : ~0u, start}, [&] {
            const Operand base = varying ? read(varying, Type::UD) : immediate(start);
            return read_words(surface,
                              varying && start ? e_.compute(Opcode::Add, {base, immediate(start)}) : base,
                              kVectorBytes / kWordBytes);
        });
        result[component] = e_.part(words, offset % kVectorBytes / kWordBytes);
    }
}

void Translator::store_memory(const ir::Intrinsic& store) {
    const ir::Value value = store.source(2);
    if (value->bit_size != 32)
        refuse(*value);
    if (store.imm.mode == Mode::function_temp)
        return access_scratch(store);
    std::vector<Piece> pieces{{read(store.source(1), Type::UD)}};
    for (unsigned component = 0; component < value->components; ++component)
        pieces.push_back({read(value, Type::F, component)});
    const uint64_t control =
        untyped(Data1Operation::Write, memory_surface(store), value->components, e_.lanes);
    only_for_live_pixels(e_.send({.unit = Unit::Data1, .control = control, .has_effect = true}, pieces, 1));
}

Operand Translator::atomic(ir::AtomicOp operation, uint32_t surface, bool is_typed,
                           std::vector<Piece> address, ir::Value value, ir::Value compared) {
    if (operation >= ir::AtomicOp::FAdd)
        throw CompileError{"this GPU's driver has no atomic arithmetic on floats"};
    const size_t split = address.size();
    if (operation == ir::AtomicOp::CompareExchange)
        address.push_back({read(compared, Type::F)});
    address.push_back({read(value, Type::F)});
    const AtomicControl control{kAtomics[static_cast<size_t>(operation)],
                                !is_typed && e_.lanes == kLanesPerRegister, true};
    const Data1Message message{surface, static_cast<uint32_t>(to_word(control)),
                               is_typed ? Data1Operation::AtomicTyped : Data1Operation::Atomic};
    only_for_live_pixels(
        e_.send({Unit::Data1, to_word(message), false, e_.value_registers, true}, address, split));
    return e_.last().target;
}

void Translator::barrier(const ir::Immediates& scopes) {
    const auto unmasked = [](Operation& operation) {
        operation.lanes = 1;
        operation.ignores_mask = true;
        return operation.target;
    };
    if (scopes.memory_scope != ir::Scope::None) {
        const uint64_t fence = to_word(Data0Message{0, kCommits, Data0Operation::Fence});
        const Operand answer =
            unmasked(e_.send({Unit::Data0, fence, true, 1, true}, std::array{Piece{general(0), 1}}));
        e_.emit_unmasked(1, Opcode::Mov, special(Special::Null), {answer}).has_effect = true;
    }
    if (scopes.execution_scope < ir::Scope::Workgroup || shader_.info.workgroup_invocations() <= e_.lanes)
        return;
    const Operand message = e_.header(false);
    e_.emit_unmasked(1, Opcode::And, scalar(message, kBarrierWord),
                     {scalar(general(0), kBarrierWord), immediate(kBarrierNumber)});
    unmasked(e_.send({.unit = Unit::Gateway, .control = to_word(BarrierMessage{}), .has_effect = true},
                     std::array{Piece{message, 1}}));
    e_.emit_unmasked(1, Opcode::Wait, special(Special::Notification), {special(Special::Notification)})
        .has_effect = true;
}

} // namespace tepui::intel
