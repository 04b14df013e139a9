#include "drivers/cpu/x86/selector.h"

#include "util/log.h"

#include <algorithm>

namespace tepui::cpu::x86 {

namespace {

using simd::Op;

struct Direct {
    Op op;
    Opcode opcode;
    // The instruction takes the operands in the other order.
    bool swapped = false;
};

// The operations that are one instruction at either width, with their immediate if they have one.
constexpr Direct kDirect[] = {
    {Op::fadd, Opcode::vaddps},
    {Op::fsub, Opcode::vsubps},
    {Op::fmul, Opcode::vmulps},
    {Op::fdiv, Opcode::vdivps},
    {Op::fma, Opcode::vfmadd231ps},
    {Op::fms, Opcode::vfmsub231ps},
    {Op::fnma, Opcode::vfnmadd231ps},
    {Op::fmin, Opcode::vminps},
    {Op::fmax, Opcode::vmaxps},
    {Op::fsqrt, Opcode::vsqrtps},
    {Op::i2f, Opcode::vcvtdq2ps},
    {Op::f2i, Opcode::vcvttps2dq},
    {Op::f2i_round, Opcode::vcvtps2dq},
    {Op::fadd64, Opcode::vaddpd},
    {Op::fsub64, Opcode::vsubpd},
    {Op::fmul64, Opcode::vmulpd},
    {Op::fdiv64, Opcode::vdivpd},
    {Op::fmin64, Opcode::vminpd},
    {Op::fmax64, Opcode::vmaxpd},
    {Op::fsqrt64, Opcode::vsqrtpd},
    {Op::fma64, Opcode::vfmadd231pd},
    {Op::iadd, Opcode::vpaddd},
    {Op::isub, Opcode::vpsubd},
    {Op::imul, Opcode::vpmulld},
    {Op::imin, Opcode::vpminsd},
    {Op::imax, Opcode::vpmaxsd},
    {Op::umin, Opcode::vpminud},
    {Op::umax, Opcode::vpmaxud},
    {Op::iabs, Opcode::vpabsd},
    {Op::iand, Opcode::vandps},
    {Op::ior, Opcode::vorps},
    {Op::ixor, Opcode::vxorps},
    {Op::and_not, Opcode::vandnps, true},
    {Op::umul_even64, Opcode::vpmuludq},
    {Op::imul_even64, Opcode::vpmuldq},
    {Op::add16, Opcode::vpaddw},
    {Op::sub16, Opcode::vpsubw},
    {Op::mul16, Opcode::vpmullw},
    {Op::umul_high16, Opcode::vpmulhuw},
    {Op::mul_round16, Opcode::vpmulhrsw},
    {Op::shl16, Opcode::vpsllw},
    {Op::shr16, Opcode::vpsrlw},
    {Op::sar16, Opcode::vpsraw},
    {Op::dot16, Opcode::vpmaddwd},
    {Op::dot8, Opcode::vpmaddubsw},
    {Op::add_sat_u8, Opcode::vpaddusb},
    {Op::sub_sat_u8, Opcode::vpsubusb},
    {Op::average_u8, Opcode::vpavgb},
    {Op::narrow_to_u8, Opcode::vpackuswb},
    {Op::narrow_to_u16, Opcode::vpackusdw},
    {Op::zip_low8, Opcode::vpunpcklbw},
    {Op::zip_high8, Opcode::vpunpckhbw},
    {Op::zip_low16, Opcode::vpunpcklwd},
    {Op::zip_high16, Opcode::vpunpckhwd},
    {Op::zip_low32, Opcode::vpunpckldq},
    {Op::zip_high32, Opcode::vpunpckhdq},
    {Op::zip_low64, Opcode::vpunpcklqdq},
    {Op::zip_high64, Opcode::vpunpckhqdq},
    {Op::shuffle8, Opcode::vpshufb},
    {Op::permute_in_quad, Opcode::vpermilps},
    {Op::permute, Opcode::vpermd, true},
    {Op::quad_swizzle, Opcode::vpshufd},
    {Op::quad_shuffle, Opcode::vshufps},
};

constexpr auto kDirectByOp = [] {
    std::array<const Direct*, std::size(simd::kOps)> table{};
    for (const Direct& row : kDirect)
        table[static_cast<unsigned>(row.op)] = &row;
    return table;
}();

// The immediates of the rounding instructions.
enum Rounding : int32_t { ToEven, Down, Up, TowardsZero, NoInexactException = 8 };

} // namespace

Value Selector::select_vector(const Source& source) {
    const auto [a, b, c, unused] = source.args;
    if (const Direct* direct = kDirectByOp[static_cast<unsigned>(source.op)]) {
        const auto imm = static_cast<int32_t>(std::min<uint64_t>(source.imm, UINT8_MAX));
        if (c)
            return emit_vector({.op = direct->opcode, .a = use(c), .rm = use(b), .c = use(a)});
        const bool swapped = direct->swapped || !b;
        return emit_vector(
            {.op = direct->opcode, .a = use(swapped ? b : a), .rm = use(swapped ? a : b), .imm = imm});
    }

    const auto round = [&](int32_t mode) {
        const bool wide = program_.is_wide();
        const Opcode of_floats = wide ? Opcode::vrndscaleps : Opcode::vroundps;
        const Opcode of_doubles = wide ? Opcode::vrndscalepd : Opcode::vroundpd;
        const Opcode op = source.op < Op::fadd64 ? of_floats : of_doubles;
        return emit_vector({.op = op, .rm = use(source.args[0]), .imm = mode | NoInexactException});
    };
    switch (source.op) {
    case Op::fround64:
    case Op::fround: return round(ToEven);
    case Op::ffloor64:
    case Op::ffloor: return round(Down);
    case Op::fceil64:
    case Op::fceil: return round(Up);
    case Op::ftrunc64:
    case Op::ftrunc: return round(TowardsZero);
    case Op::shl: return shift_vector(Opcode::vpsllvd, Opcode::vpslld, source);
    case Op::shr: return shift_vector(Opcode::vpsrlvd, Opcode::vpsrld, source);
    case Op::sar: return shift_vector(Opcode::vpsravd, Opcode::vpsrad, source);
    case Op::half_to_float: return widen_halves(a);
    case Op::float_to_half: {
        const Value halves = emit_vector({.op = Opcode::vcvtps2ph, .rm = use(a), .imm = ToEven});
        return emit_vector({.op = Opcode::vpmovzxwd, .rm = halves});
    }
    case Op::feq64:
    case Op::flt64:
    case Op::fle64: return compare_doubles(source);
    case Op::float_to_double: {
        constexpr uint32_t kEvenLanes[] = {0, 2, 4, 6, 8, 10, 12, 14};
        const Value floats =
            emit_vector({.op = Opcode::vpermd, .a = vector_constant(kEvenLanes), .rm = use(a)});
        return emit_vector({.op = Opcode::vcvtps2pd, .rm = floats});
    }
    case Op::double_to_float:
        return emit_vector(
            {.op = Opcode::vpmovzxdq, .rm = emit_vector({.op = Opcode::vcvtpd2ps, .rm = use(a)})});
    case Op::splat: return splat(use(a));
    case Op::mask_to_vector:
        return program_.is_wide() ? emit_vector({.op = Opcode::vpmovm2d, .rm = use(a)}) : use(a);
    case Op::select: return choose(source);
    case Op::blend: return blend(source);
    default: internal_error("no x86 code for %s", info(source.op).name);
    }
}

Value Selector::shift_vector(Opcode by_lane, Opcode by_immediate, const Source& source) {
    const Value shifted = use(source.args[0]);
    if (const std::optional<uint64_t> count = bits(source.args[1]))
        return emit_vector({.op = by_immediate, .rm = shifted, .imm = int(std::min<uint64_t>(*count, 32))});
    return emit_vector({.op = by_lane, .a = shifted, .rm = use(source.args[1])});
}

Value Selector::splat(Value scalar) {
    if (program_.is_wide())
        return emit_vector({.op = Opcode::vpbroadcastd_r, .rm = scalar});
    return emit_vector({.op = Opcode::vpbroadcastd, .rm = emit_vector({.op = Opcode::vmovd, .rm = scalar})});
}

Value Selector::widen_halves(Id lanes) {
    Value packed = 0;
    if (program_.is_wide()) {
        packed = emit_vector({.op = Opcode::vpmovdw, .rm = use(lanes)});
    } else {
        constexpr uint32_t kHalves[2][2] = {{0x05040100, 0x0d0c0908}, {0x07060302, 0x0f0e0b0a}};
        constexpr int32_t kEvenPairs = 0b10'00;
        // The shuffle does the work of a mask or a shift that picked the half.
        const Source* picked = local(lanes);
        const bool is_low = picked && picked->op == Op::iand && bits(picked->args[1]) == UINT16_MAX;
        const bool is_high = picked && picked->op == Op::shr && bits(picked->args[1]) == 16;
        packed = emit_vector({.op = Opcode::vpshufb,
                              .a = use(is_low || is_high ? picked->args[0] : lanes),
                              .rm = vector_constant(kHalves[is_high])});
        packed = emit_vector({.op = Opcode::vpermq, .rm = packed, .imm = kEvenPairs});
    }
    return emit_vector({.op = Opcode::vcvtph2ps, .rm = packed});
}

Value Selector::blend(const Source& source) {
    const Value off = use(source.args[0]);
    const Value on = use(source.args[1]);
    if (program_.is_wide())
        return emit_vector({.op = Opcode::vblendmps, .a = off, .rm = on, .c = mask_constant(source.imm)});
    return emit_vector({.op = Opcode::vpblendd, .a = off, .rm = on, .imm = int(source.imm)});
}

Value Selector::choose(const Source& source) {
    const auto [mask, on, off, unused] = source.args;
    if (program_.is_wide()) {
        if (bits(off) == 0)
            return emit_vector({.op = Opcode::vmovups_zeroing, .rm = use(on), .c = use(mask)});
        return emit_vector({.op = Opcode::vblendmps, .a = use(off), .rm = use(on), .c = use(mask)});
    }
    if (bits(off) == 0)
        return emit_vector({.op = Opcode::vandps, .a = use(mask), .rm = use(on)});
    if (bits(on) == 0)
        return emit_vector({.op = Opcode::vandnps, .a = use(mask), .rm = use(off)});
    if (bits(on) == low_bits(32))
        return emit_vector({.op = Opcode::vorps, .a = use(mask), .rm = use(off)});
    return emit_vector({.op = Opcode::vblendvps, .a = use(off), .rm = use(on), .c = sign_bits(mask)});
}

} // namespace tepui::cpu::x86
