// The scalar unit: its arithmetic, jumps, waits and messages.

#include "virtual_gpu/amd/shader/bit_operations.h"
#include "virtual_gpu/amd/shader/instruction.h"

namespace tepui::amd {

namespace {

enum class Scc : uint8_t { Keep, NonZero, Carry, Overflow, IsFirst, SavesExec };

struct Sources {
    uint64_t a, b, d;
    bool scc;
};

struct Operation {
    uint32_t opcode; // with its encoding
    const char* name;
    uint8_t result_words, a_words, b_words;
    Scc scc;
    uint64_t (*compute)(const Sources&);
};

constexpr uint32_t kSop1 = 0x100, kSop2 = 0x200, kSopc = 0x300, kSopk = 0x400;

uint64_t whole_quads(uint64_t lanes) {
    constexpr uint64_t kFirstOfEachQuad = 0x1111111111111111;
    return ((lanes | lanes >> 1 | lanes >> 2 | lanes >> 3) & kFirstOfEachQuad) * 0xf;
}

constexpr Operation kOperations[] = {
#define SCALAR(encoding, opcode, name, result, a_words, b_words, flag, value)                                \
    {k##encoding + (opcode),                                                                                 \
     #name,                                                                                                  \
     result,                                                                                                 \
     a_words,                                                                                                \
     b_words,                                                                                                \
     Scc::flag,                                                                                              \
     [](const Sources& sources) -> uint64_t {                                                                \
         [[maybe_unused]] const auto [a, b, d, scc] = sources;                                               \
         [[maybe_unused]] const int64_t sa = int32_t(a), sb = int32_t(b);                                    \
         return value;                                                                                       \
     }},
#define SAVE(opcode, name, words, value)                                                                     \
    {kSop1 + (opcode), #name, words, words, words, Scc::SavesExec, [](const Sources& sources) {              \
         const uint64_t a = sources.a, e = sources.b;                                                        \
         return value;                                                                                       \
     }},
#include "virtual_gpu/amd/shader/scalar.def"
#undef SAVE
#undef SCALAR
};

struct Operands {
    unsigned to, a, b;
    uint32_t literal;
};

void compute(Wave& wave, const Operation& operation, const Operands& operands) {
    const auto read = [&](unsigned operand, unsigned words) -> uint64_t {
        return words == 2 ? wave.scalar64(operand, operands.literal)
               : words    ? wave.scalar(operand, operands.literal)
                          : 0;
    };
    const auto write = [&](unsigned number, uint64_t value) {
        if (operation.result_words == 2)
            wave.set_scalar64(number, value);
        else if (operation.result_words)
            wave.set_scalar(number, low_word(value));
    };
    const Sources sources{read(operands.a, operation.a_words), read(operands.b, operation.b_words),
                          read(operands.to, operation.result_words), wave.scc};
    const uint64_t value = operation.compute(sources);
    const uint64_t result = operation.result_words == 2 ? value : low_word(value);
    write(operands.to, operation.scc == Scc::SavesExec ? sources.b : result);
    switch (operation.scc) {
    case Scc::Keep: break;
    case Scc::SavesExec: write(kExec, result); [[fallthrough]];
    case Scc::NonZero: wave.scc = result; break;
    case Scc::Carry: wave.scc = high_word(value); break;
    case Scc::Overflow: wave.scc = static_cast<int64_t>(value) != sign_extend(value, 32); break;
    case Scc::IsFirst: wave.scc = result != sources.b; break;
    }
}

Decoded arithmetic(uint32_t opcode, uint32_t words, const Operands& operands) {
    const Operation& operation = find_operation(kOperations, opcode, "the scalar unit");
    return instruction(operation.name, words,
                       [&operation, operands](Wave& wave) { compute(wave, operation, operands); });
}

uint32_t length(unsigned a, unsigned b = 0) {
    return 1 + (a == kLiteral || b == kLiteral);
}

void wait(Wave& wave, int32_t immediate) {
    const auto counts = from_word<WaitCounts>(static_cast<uint16_t>(immediate));
    wave.wait(Counter::Vector, counts.loads_high << 4 | counts.loads_low);
    wave.wait(Counter::Shared, counts.scalar_and_shared);
    wave.wait(Counter::Scalar, counts.scalar_and_shared);
}

void send(Wave& wave, int32_t immediate) {
    constexpr unsigned kGeometry = 2, kGeometryDone = 3;
    const auto message = from_word<Message>(static_cast<uint16_t>(immediate));
    if (message.kind != kGeometry && message.kind != kGeometryDone)
        fault("message %u is unknown", message.kind);
    wave.stage.emit(wave, message.stream, message.emits, message.cuts);
}

struct Control {
    uint32_t opcode;
    const char* name;
    void (*act)(Wave&, int32_t immediate);
    bool (*jumps)(const Wave&);
};

constexpr uint32_t kEnd = 1, kBranch = 2;
constexpr Control kControls[] = {
    {0, "s_nop"},
    {kEnd, "s_endpgm", [](Wave& wave, int32_t) { wave.state = Wave::State::Ended; }},
    {kBranch, "s_branch", nullptr, [](const Wave&) { return true; }},
    {4, "s_cbranch_scc0", nullptr, [](const Wave& wave) { return !wave.scc; }},
    {5, "s_cbranch_scc1", nullptr, [](const Wave& wave) { return wave.scc; }},
    {6, "s_cbranch_vccz", nullptr, [](const Wave& wave) { return wave.mask(kVcc) == 0; }},
    {7, "s_cbranch_vccnz", nullptr, [](const Wave& wave) { return wave.mask(kVcc) != 0; }},
    {8, "s_cbranch_execz", nullptr, [](const Wave& wave) { return wave.exec() == 0; }},
    {9, "s_cbranch_execnz", nullptr, [](const Wave& wave) { return wave.exec() != 0; }},
    {10, "s_barrier", [](Wave& wave, int32_t) { wave.state = Wave::State::AtBarrier; }},
    {12, "s_waitcnt", wait},
    {15, "s_setprio"},
    {16, "s_sendmsg", send},
    {32, "s_inst_prefetch"},
    {33, "s_clause"},
    {35, "s_waitcnt_depctr"},
    {36, "s_round_mode"},
    {37, "s_denorm_mode"},
};

} // namespace

Decoded decode(const Sop1& fields, const Words& words) {
    constexpr uint32_t kGetPc = 31, kSetPc = 32, kMoveFromRelative = 46, kMoveToRelative = 48;
    if (fields.op == kMoveFromRelative || fields.op == kMoveToRelative) {
        const bool is_from = fields.op == kMoveFromRelative;
        return instruction(is_from ? "s_movrels_b32" : "s_movreld_b32", length(fields.a), [=](Wave& wave) {
            const uint32_t distance = wave.scalar(kM0);
            wave.set_scalar(fields.to + (is_from ? 0 : distance),
                            wave.scalar(fields.a + (is_from ? distance : 0), words[1]));
        });
    }
    if (fields.op == kGetPc)
        return instruction("s_getpc_b64", 1, [=](Wave& wave) { wave.set_scalar64(fields.to, wave.next); });
    if (fields.op != kSetPc)
        return arithmetic(kSop1 + fields.op, length(fields.a), {fields.to, fields.a, kExec, words[1]});
    Decoded jump = instruction("s_setpc_b64", 1,
                               [=](Wave& wave) { wave.next = virtual_address(wave.scalar64(fields.a)); });
    jump->ends_path = true;
    return jump;
}

Decoded decode(const Sop2& fields, const Words& words) {
    return arithmetic(kSop2 + fields.op, length(fields.a, fields.b),
                      {fields.to, fields.a, fields.b, words[1]});
}

Decoded decode(const Sopc& fields, const Words& words) {
    return arithmetic(kSopc + fields.op, length(fields.a, fields.b), {kNull, fields.a, fields.b, words[1]});
}

Decoded decode(const Sopk& fields, const Words&) {
    constexpr uint32_t kSetRegister = 19, kWaitForStores = 23;
    constexpr unsigned kScratchLow = 20, kScratchHigh = 21;
    if (fields.op == kWaitForStores)
        return instruction("s_waitcnt_vscnt", 1, [](Wave&) {});
    if (fields.op != kSetRegister)
        return arithmetic(kSopk + fields.op, 1,
                          {fields.to, fields.to, kLiteral, static_cast<uint32_t>(fields.immediate)});
    const unsigned which = fields.immediate & low_bits(6);
    if (which != kScratchLow && which != kScratchHigh)
        fault("hardware register %u is unknown", which);
    return instruction("s_setreg_b32", 1, [=](Wave& wave) {
        const uint32_t value = wave.scalar(fields.to);
        wave.scratch_base = which == kScratchLow ? join(value, high_word(wave.scratch_base))
                                                 : join(low_word(wave.scratch_base), value);
    });
}

Decoded decode(const Sopp& fields, const Words&) {
    const Control& control = find_operation(kControls, fields.op, "Sopp");
    Decoded decoded = instruction(control.name, 1, [&control, immediate = fields.immediate](Wave& wave) {
        if (control.act)
            control.act(wave, immediate);
        if (control.jumps && control.jumps(wave))
            wave.next += immediate * int64_t{sizeof(uint32_t)};
    });
    decoded->jump = control.jumps ? fields.immediate : 0;
    decoded->ends_path = fields.op == kEnd || (fields.op == kBranch && fields.immediate != 0);
    return decoded;
}

} // namespace tepui::amd
