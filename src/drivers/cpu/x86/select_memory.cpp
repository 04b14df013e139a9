#include "drivers/cpu/x86/selector.h"

#include "util/log.h"

#include <utility>

namespace tepui::cpu::x86 {

namespace {

using simd::kLaneBytes;
using simd::kQuadBytes;

constexpr unsigned kMaxScaleShift = 3;

// For 1, 2, 4 and 8 bytes.
constexpr Opcode kScalarLoads[] = {Opcode::movzx8, Opcode::movzx16, Opcode::mov32, Opcode::mov};
constexpr Opcode kScalarStores[] = {Opcode::store8, Opcode::store16, Opcode::store32, Opcode::store64};

// For 4, 8 and 16 bytes at the start of a vector.
constexpr Opcode kFirstPieceLoads[] = {Opcode::vmovd, Opcode::vmovq, Opcode::vmovups_quad};
constexpr Opcode kFirstPieceStores[] = {Opcode::vstore32, Opcode::vstore64, Opcode::vstore_quad};

unsigned piece_size_index(const simd::Instr& source) {
    return std::countr_zero(source.bytes / kLaneBytes);
}

Instr with(Instr instr, Value a, int32_t imm = 0, Value c = 0) {
    instr.a = a;
    instr.imm = imm;
    instr.c = c;
    return instr;
}

} // namespace

Value Selector::select_memory(const Source& source) {
    const auto [a, b, c, d] = source.args;
    const unsigned size_index = std::countr_zero(source.bytes);
    switch (source.op) {
    case Op::load_scalar: return emit_scalar(at(kScalarLoads[size_index], source));
    case Op::load: return emit_vector(at(Opcode::vmovups, source));
    case Op::load_splat: return load_splat(source);
    case Op::load_piece: return load_piece(source);
    case Op::gather:
        return emit_vector(
            {.op = Opcode::vpgatherdd, .scale = 1, .c = use(c), .base = use(a), .index = use(b)});
    case Op::store_scalar: return perform(with(at(kScalarStores[size_index], source), use(c)));
    case Op::store: return perform(with(at(Opcode::vstore, source), use(c)));
    case Op::store_piece: return store_piece(source);
    case Op::atomic_add: return emit_scalar(with(at(Opcode::lock_xadd, source), use(c), source.bytes));
    case Op::atomic_exchange: return emit_scalar(with(at(Opcode::lock_xchg, source), use(c), source.bytes));
    case Op::atomic_compare_exchange:
        return emit_scalar(with(at(Opcode::lock_cmpxchg, source), use(d), source.bytes, use(c)));
    case Op::fence: return perform({.op = Opcode::mfence});
    case Op::call: return perform({.op = Opcode::call, .a = use(a), .rm = use(b), .c = use(c)});
    default: internal_error("no x86 code for %s", info(source.op).name);
    }
}

bool Selector::is_scaling(Id id) const {
    const Source* source = local(id);
    return source && source->op == Op::s_shl && bits(source->args[1]).value_or(~0u) <= kMaxScaleShift;
}

Instr Selector::at(Opcode op, const Source& access) {
    return at(op, access.args[0], access.args[1], access.scale, access.imm);
}

Instr Selector::at(Opcode op, Id base, Id index, unsigned scale, int64_t offset) {
    if (const Source* sum = local(base); sum && sum->op == Op::s_add && !index && !bits(sum->args[1])) {
        base = sum->args[0];
        index = sum->args[1];
    }
    if (index && scale == 1) {
        if (is_scaling(base) || function_[index].op == Op::frame)
            std::swap(base, index);
        if (is_scaling(index)) {
            scale <<= *bits(function_[index].args[1]);
            index = function_[index].args[0];
        }
    }
    if (function_[base].op == Op::frame && std::in_range<int32_t>(offset + function_[base].imm)) {
        offset += function_[base].imm;
        base = 0;
    }
    return {
        .op = op, .scale = uint8_t(scale), .base = use(base), .index = use(index), .offset = int32_t(offset)};
}

Value Selector::load_splat(const Source& source) {
    const Opcode for_quad = program_.is_wide() ? Opcode::vbroadcasti32x4 : Opcode::vbroadcasti128;
    const Opcode broadcasts[] = {Opcode::vpbroadcastd, Opcode::vpbroadcastq, for_quad};
    return emit_vector(at(broadcasts[piece_size_index(source)], source));
}

Value Selector::load_piece(const Source& source) {
    if (source.piece == 0 && bits(source.args[2]) == 0)
        return emit_vector(at(kFirstPieceLoads[piece_size_index(source)], source));
    const Value into = use(source.args[2]);
    if (source.bytes == kQuadBytes) {
        const Opcode insert = program_.is_wide() ? Opcode::vinserti32x4 : Opcode::vinserti128;
        return emit_vector(with(at(insert, source), into, source.piece));
    }
    if (program_.is_wide()) {
        const Opcode merge =
            source.bytes == kLaneBytes ? Opcode::vpbroadcastd_merge : Opcode::vpbroadcastq_merge;
        return emit_vector(with(at(merge, source), into, 0, mask_constant(1u << source.piece)));
    }
    const unsigned lanes = source.bytes / kLaneBytes;
    const auto replaced = static_cast<int32_t>(low_bits(lanes) << source.piece * lanes);
    return emit_vector({.op = Opcode::vpblendd, .a = into, .rm = load_splat(source), .imm = replaced});
}

Value Selector::store_piece(const Source& source) {
    const Value vector = use(source.args[2]);
    if (source.bytes == kQuadBytes && source.piece != 0) {
        const Opcode extract = program_.is_wide() ? Opcode::vstore_i32x4 : Opcode::vstore_i128;
        return perform(with(at(extract, source), vector, source.piece));
    }
    const unsigned pieces_per_quad = kQuadBytes / source.bytes;
    const Value quad = extract_quad(vector, source.piece / pieces_per_quad);
    const auto piece = static_cast<int32_t>(source.piece % pieces_per_quad);
    if (piece == 0)
        return perform(with(at(kFirstPieceStores[piece_size_index(source)], source), quad));
    return perform(
        with(at(source.bytes == kLaneBytes ? Opcode::vpextrd : Opcode::vpextrq, source), quad, piece));
}

Value Selector::extract_quad(Value vector, unsigned quad) {
    if (quad == 0)
        return vector;
    Value& extracted = extracted_[{vector, Extracted::Quad, quad}];
    if (!extracted) {
        const Opcode extract = program_.is_wide() ? Opcode::vextracti32x4 : Opcode::vextracti128;
        extracted = emit_vector({.op = extract, .a = vector, .imm = int32_t(quad)});
    }
    return extracted;
}

} // namespace tepui::cpu::x86
