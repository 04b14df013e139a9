// The encodings of vector arithmetic, and what they do to its sources and results.

#include "util/half.h"
#include "util/log.h"
#include "virtual_gpu/amd/shader/instruction.h"
#include "virtual_gpu/amd/shader/vector_operations.h"

namespace tepui::amd {

namespace {

constexpr uint32_t kFirstVop2 = 0x100, kFirstVop1 = 0x180, kFma = 0x14b;
constexpr unsigned kSdwaOperand = 249, kDppOperand = 250;
constexpr unsigned kRowLanes = 16;

// Some bits of a register.
struct Part {
    uint8_t shift = 0;
    uint8_t bits = 32;
};
constexpr Part kSdwaParts[8] = {{0, 8}, {8, 8}, {16, 8}, {24, 8}, {0, 16}, {16, 16}};

constexpr Part half(bool is_high) {
    return {static_cast<uint8_t>(is_high ? 16 : 0), 16};
}

struct Source {
    unsigned operand = 0;
    Part part;
    bool is_signed = false, abs = false, neg = false;
    bool widens_half = false;
};

// What becomes of the other bits of a result's register.
enum class Rest : uint8_t { Zeros, Sign, Kept };

// The lane that one reads, or a negative number for none.
int dpp_lane(uint32_t control, int lane) {
    constexpr uint32_t kShiftLeft = 0x10, kShiftRight = 0x11, kRotate = 0x12, kMirror = 0x14, kShare = 0x15,
                       kXor = 0x16;
    const int row = lane & -kRowLanes, place = lane % kRowLanes, amount = control % kRowLanes;
    if (control <= UINT8_MAX)
        return (lane & ~3) | (control >> lane % 4 * 2 & 3);
    switch (control / kRowLanes) {
    case kShiftLeft: return place + amount < int{kRowLanes} ? lane + amount : -1;
    case kShiftRight: return place >= amount ? lane - amount : -1;
    case kRotate: return row + (place - amount + kRowLanes) % kRowLanes;
    case kMirror: return lane ^ (amount ? 7 : 15);
    case kShare: return row + amount;
    case kXor: return lane ^ amount;
    default: fault("the lane pattern 0x%x is unknown", control);
    }
}

struct Arithmetic {
    const VectorOperation* operation = nullptr;
    std::array<Source, 3> sources;
    uint32_t literal = 0;
    unsigned to = 0;
    Part to_part;
    Rest rest = Rest::Kept;
    unsigned mask_to = kVcc;
    uint32_t relations = 1; // for which a comparison holds
    bool clamps = false;
    uint32_t scale = 0;
    bool narrows_to_half = false;
    std::optional<Dpp> dpp;

    // Returns the lanes that take the result.
    uint64_t compute(const Wave& wave, Computation& computation) const;
    void store(Wave& wave, const Computation& computation, uint64_t lanes) const;
    void operator()(Wave& wave) const {
        Computation computation;
        store(wave, computation, compute(wave, computation));
    }

private:
    Values read(const Wave& wave, unsigned index, std::array<Lanes, 2>& space) const;
    uint64_t shuffle(const Wave& wave, Values& values, Lanes& space) const;
};

uint64_t constant(const Wave& wave, const Source& source, Type type, uint32_t literal) {
    if (bit_size(type) == 64)
        return type == Type::D && source.operand == kLiteral ? join(0, literal)
                                                             : wave.scalar64(source.operand, literal);
    const std::optional<double> number = inline_float(source.operand);
    const bool is_half = type == Type::H || source.widens_half;
    return number && is_half ? float_to_half(static_cast<float>(*number))
                             : wave.scalar(source.operand, literal);
}

Values Arithmetic::read(const Wave& wave, unsigned index, std::array<Lanes, 2>& space) const {
    const Source& source = sources[index];
    const Type type = operation->sources[index];
    const bool is_wide = bit_size(type) == 64;
    Values values{space[0].data(), space[1].data()};
    if (type == Type::M) {
        const uint64_t mask = wave.mask(source.operand);
        for (unsigned lane = 0; lane < wave.lane_count; ++lane)
            space[0][lane] = mask >> lane & 1;
    } else if (source.operand >= kFirstVector) {
        values.low = wave.vector(source.operand - kFirstVector).data();
        values.high = is_wide ? wave.vector(source.operand - kFirstVector + 1).data() : nullptr;
    } else {
        const uint64_t value = constant(wave, source, type, literal);
        space[0].fill(low_word(value));
        if (is_wide)
            space[1].fill(high_word(value));
    }
    if (source.part.bits == 32 && !source.abs && !source.neg)
        return values;
    const uint32_t*& words = is_wide ? values.high : values.low;
    const uint32_t sign = 1u << (bit_size(type) - 1) % 32;
    for (unsigned lane = 0; lane < wave.lane_count; ++lane) {
        uint32_t word = words[lane] >> source.part.shift & low_bits(source.part.bits);
        if (source.is_signed)
            word = sign_extend(word, source.part.bits);
        if (source.widens_half)
            word = std::bit_cast<uint32_t>(half_to_float(word));
        space[is_wide][lane] = (source.abs ? word & ~sign : word) ^ (source.neg ? sign : 0);
    }
    words = space[is_wide].data();
    return values;
}

uint64_t Arithmetic::shuffle(const Wave& wave, Values& values, Lanes& space) const {
    const uint64_t readable = dpp->reads_inactive ? wave.all_lanes() : wave.exec();
    uint64_t written = 0;
    for (unsigned lane = 0; lane < wave.lane_count; ++lane) {
        const int from = dpp_lane(dpp->control, static_cast<int>(lane));
        const bool exists = from >= 0 && readable >> from & 1;
        space[lane] = exists ? values.low[from] : 0;
        if ((exists || dpp->zero_outside) && dpp->rows >> lane / kRowLanes & dpp->banks >> lane / 4 % 4 & 1)
            written |= uint64_t{1} << lane;
    }
    values.low = space.data();
    return written;
}

uint64_t Arithmetic::compute(const Wave& wave, Computation& computation) const {
    constexpr float kScales[] = {1, 2, 4, 0.5};
    std::array<std::array<Lanes, 2>, 3> space;
    for (unsigned index = 0; index < 3 && operation->sources[index] != Type::N; ++index)
        computation.sources[index] = read(wave, index, space[index]);
    const uint64_t lanes =
        wave.exec() & (dpp ? shuffle(wave, computation.sources[0], space[0][1]) : ~uint64_t{0});
    computation.lane_count = std::bit_width(lanes);
    computation.clamps = clamps;
    computation.flushes_denormals = wave.flushes_denormals;
    computation.scale = kScales[scale];
    computation.carries = 0;
    operation->compute(computation);
    return lanes;
}

void Arithmetic::store(Wave& wave, const Computation& computation, uint64_t lanes) const {
    if (operation->form >= Form::Compares) {
        uint64_t mask = 0;
        for (unsigned lane : SetBits(lanes))
            mask |= uint64_t{(computation.low[lane] & relations) != 0} << lane;
        return wave.set_mask(mask_to, mask);
    }
    Lanes& target = wave.target(to);
    if (to_part.bits == 32 && lanes == low_bits(computation.lane_count)) {
        std::copy_n(computation.low.begin(), computation.lane_count, target.begin());
    } else {
        const auto field = static_cast<uint32_t>(low_bits(to_part.bits) << to_part.shift);
        for (unsigned lane : SetBits(lanes)) {
            const uint32_t value = narrows_to_half
                                       ? float_to_half(std::bit_cast<float>(computation.low[lane]))
                                       : computation.low[lane];
            const uint32_t others = rest == Rest::Kept   ? target[lane]
                                    : rest == Rest::Sign ? sign_extend(value, to_part.bits) << to_part.shift
                                                         : 0;
            target[lane] = (value << to_part.shift & field) | (others & ~field);
        }
    }
    if (bit_size(operation->result) == 64) {
        for (unsigned lane : SetBits(lanes))
            wave.target(to + 1)[lane] = computation.high[lane];
    }
    if (operation->form == Form::Carries)
        wave.set_mask(mask_to, computation.carries & lanes);
}

// Finds the operation, and returns its name. A comparison's opcode also has its condition, and a bit for
// whether it writes exec.
std::string choose(Arithmetic& arithmetic, uint32_t opcode) {
    constexpr uint32_t kWritesExec = 0x10, kFirstInteger = 0x80, kFirstHalf = 0xc8;
    constexpr const char* kConditions[] = {"f", "lt",  "eq",  "le",  "gt",  "lg",  "ge",  "o",
                                           "u", "nge", "nlg", "ngt", "nle", "neq", "nlt", "tru"};
    if (opcode >= kFirstVop2)
        return (arithmetic.operation = &find_vector_operation(opcode))->name;
    const char* prefix = opcode & kWritesExec ? "v_cmpx" : "v_cmp";
    if (opcode & kWritesExec)
        arithmetic.mask_to = kExec;
    opcode &= ~kWritesExec;
    uint32_t first = opcode & ~0xfu;
    arithmetic.relations = opcode % 16;
    if (opcode >= kFirstInteger && opcode & 8) {
        const bool is_half = opcode >= kFirstHalf;
        first = is_half ? kFirstHalf : opcode % 8 % 7 == 0 ? opcode : first + 9;
        arithmetic.relations = opcode % 8 + (is_half && opcode >= kFirstHalf + 2 * kWritesExec ? 8 : 0);
    }
    const VectorOperation& operation = *(arithmetic.operation = &find_vector_operation(first));
    if (operation.form == Form::Classifies) {
        arithmetic.relations = 1;
        return strprintf("%s_%s", prefix, operation.name);
    }
    const std::string_view condition = kConditions[arithmetic.relations];
    return strprintf("%s_%s_%s", prefix,
                     operation.name[0] != 'f' && condition == "lg" ? "ne" : condition.data(), operation.name);
}

void apply_sdwa(Arithmetic& arithmetic, uint32_t word) {
    const auto sdwa = from_word<Sdwa>(word);
    const unsigned b = arithmetic.sources[1].operand - (sdwa.b_scalar ? kFirstVector : 0);
    arithmetic.sources[0] = {sdwa.a + (sdwa.a_scalar ? 0 : kFirstVector), kSdwaParts[sdwa.a_select],
                             sdwa.a_signed, sdwa.a_abs, sdwa.a_neg};
    arithmetic.sources[1] = {b, kSdwaParts[sdwa.b_select], sdwa.b_signed, sdwa.b_abs, sdwa.b_neg};
    if (arithmetic.operation->form >= Form::Compares) {
        if (read_bits(&word, 15, 1) && arithmetic.mask_to != kExec)
            arithmetic.mask_to = read_bits(&word, 8, 7);
        return;
    }
    arithmetic.to_part = kSdwaParts[sdwa.to_select];
    arithmetic.rest = static_cast<Rest>(sdwa.to_rest);
    arithmetic.clamps = sdwa.clamp;
    arithmetic.scale = sdwa.scale;
}

// The encodings of one word.
Decoded decode_short(uint32_t opcode, unsigned to, unsigned a, unsigned b, uint32_t next_word) {
    if (Decoded move = decode_lane_move({.to = to, .op = opcode, .a = a}, 1 + (a == kLiteral), next_word))
        return move;
    Arithmetic arithmetic{
        .sources = {Source{a}, Source{b + kFirstVector}, Source{kVcc}}, .literal = next_word, .to = to};
    std::string name = choose(arithmetic, opcode);
    const Form form = arithmetic.operation->form;
    if (form == Form::Accumulates || form == Form::TakesLiteral)
        arithmetic.sources[2].operand = form == Form::Accumulates ? to + kFirstVector : kLiteral;
    if (bit_size(arithmetic.operation->result) == 16)
        arithmetic.to_part = half(false);
    if (a == kSdwaOperand) {
        apply_sdwa(arithmetic, next_word);
    } else if (a == kDppOperand) {
        const Dpp& dpp = arithmetic.dpp.emplace(from_word<Dpp>(next_word));
        arithmetic.sources[0] = {.operand = dpp.a + kFirstVector, .abs = dpp.a_abs, .neg = dpp.a_neg};
        arithmetic.sources[1].abs = dpp.b_abs;
        arithmetic.sources[1].neg = dpp.b_neg;
    }
    const bool is_long = a == kSdwaOperand || a == kDppOperand || a == kLiteral || form == Form::TakesLiteral;
    return instruction(std::move(name), 1 + is_long, arithmetic);
}

uint32_t long_length(const std::array<uint32_t, 3>& operands) {
    return 2 + (std::ranges::count(operands, kLiteral) > 0);
}

// A float operation whose sources may each be a half.
Decoded decode_mixed(const Vop3p& fields, const Words& words, unsigned variant) {
    constexpr const char* kNames[] = {"v_fma_mix_f32", "v_fma_mixlo_f16", "v_fma_mixhi_f16"};
    const std::array operands{fields.a, fields.b, fields.c};
    Arithmetic arithmetic{.operation = &find_vector_operation(kFma),
                          .literal = words[2],
                          .to = fields.to,
                          .to_part = variant ? half(variant == 2) : Part{},
                          .clamps = fields.clamp,
                          .narrows_to_half = variant != 0};
    for (unsigned index = 0; index < 3; ++index) {
        const bool is_half = (fields.high_select_c << 2 | fields.high_select) >> index & 1;
        arithmetic.sources[index] = {operands[index],
                                     is_half ? half(fields.low_select >> index & 1) : Part{},
                                     false,
                                     (fields.neg_high >> index & 1) != 0,
                                     (fields.neg >> index & 1) != 0,
                                     is_half};
    }
    return instruction(kNames[variant], long_length(operands), arithmetic);
}

} // namespace

Decoded decode(const Vop1& fields, const Words& words) {
    return decode_short(kFirstVop1 + fields.op, fields.to, fields.a, 0, words[1]);
}

Decoded decode(const Vop2& fields, const Words& words) {
    return decode_short(kFirstVop2 + fields.op, fields.to, fields.a, fields.b, words[1]);
}

Decoded decode(const Vopc& fields, const Words& words) {
    return decode_short(fields.op, 0, fields.a, fields.b, words[1]);
}

Decoded decode(const Vop3& fields, const Words& words) {
    const std::array operands{fields.a, fields.b, fields.c};
    if (Decoded move = decode_lane_move(fields, long_length(operands), words[2]))
        return move;
    Arithmetic arithmetic{.literal = words[2],
                          .to = fields.to,
                          .mask_to = fields.to,
                          .clamps = fields.clamp,
                          .scale = fields.scale};
    std::string name = choose(arithmetic, fields.op);
    const VectorOperation& operation = *arithmetic.operation;
    const bool carries = operation.form == Form::Carries;
    for (unsigned index = 0; index < 3; ++index) {
        const bool is_short = bit_size(operation.sources[index]) == 16;
        arithmetic.sources[index] = {operands[index],
                                     is_short ? half(fields.high_halves >> index & 1) : Part{}, false,
                                     !carries && fields.abs >> index & 1, (fields.neg >> index & 1) != 0};
    }
    if (carries)
        arithmetic.mask_to = fields.high_halves << 3 | fields.abs;
    if (operation.form == Form::Accumulates)
        arithmetic.sources[2].operand = fields.to + kFirstVector;
    if (bit_size(operation.result) == 16)
        arithmetic.to_part = half(fields.high_halves >> 3);
    return instruction(std::move(name), long_length(operands), arithmetic);
}

Decoded decode(const Vop3p& fields, const Words& words) {
    struct Packed {
        uint32_t opcode;
        const char* name;
        uint32_t of_one_half;
    };
    static constexpr Packed kPacked[] = {
        {0, "mad_i16", 0x35e},     {1, "mul_lo_u16", 0x305},  {2, "add_i16", 0x30d},
        {3, "sub_i16", 0x30e},     {4, "lshlrev_b16", 0x314}, {5, "lshrrev_b16", 0x307},
        {6, "ashrrev_i16", 0x308}, {7, "max_i16", 0x30a},     {8, "min_i16", 0x30c},
        {9, "mad_u16", 0x340},     {10, "add_u16", 0x303},    {11, "sub_u16", 0x304},
        {12, "max_u16", 0x309},    {13, "min_u16", 0x30b},    {14, "fma_f16", 0x34b},
        {15, "add_f16", 0x132},    {16, "mul_f16", 0x135},    {17, "min_f16", 0x13a},
        {18, "max_f16", 0x139}};
    constexpr uint32_t kFirstMixed = 32;
    if (fields.op - kFirstMixed < 3)
        return decode_mixed(fields, words, fields.op - kFirstMixed);
    const Packed& packed = find_operation(kPacked, fields.op, "Vop3p");
    const std::array operands{fields.a, fields.b, fields.c};
    const auto one_half = [&](bool is_high, uint32_t select, uint32_t neg) {
        Arithmetic arithmetic{.operation = &find_vector_operation(packed.of_one_half),
                              .literal = words[2],
                              .to = fields.to,
                              .to_part = half(is_high),
                              .clamps = fields.clamp};
        for (unsigned index = 0; index < 3; ++index)
            arithmetic.sources[index] = {.operand = operands[index],
                                         .part = half(select >> index & 1),
                                         .neg = (neg >> index & 1) != 0};
        return arithmetic;
    };
    const Arithmetic low = one_half(false, fields.low_select, fields.neg);
    const Arithmetic high = one_half(true, fields.high_select_c << 2 | fields.high_select, fields.neg_high);
    return instruction(std::string("v_pk_") + packed.name, long_length(operands), [low, high](Wave& wave) {
        Computation computation;
        const uint64_t lanes = high.compute(wave, computation);
        low(wave);
        high.store(wave, computation, lanes);
    });
}

} // namespace tepui::amd
