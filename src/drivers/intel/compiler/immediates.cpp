// Moves immediates to registers, at the shader's start: those that their instruction cannot hold, and those
// that make enough instructions too long to compact.

#include "drivers/intel/compiler/code.h"

#include "util/bits.h"

#include <algorithm>
#include <map>

namespace tepui::intel {

namespace {

constexpr unsigned kCompactImmediateBits = 13, kSmallFloatsPerMove = 4;
// Each use saves half of what the move costs. Past a few registers, spills would cost more.
constexpr unsigned kUsesWorthAMove = 3, kMostByChoice = 32;

bool may_be_immediate(const Operation& operation, unsigned index) {
    const unsigned count = source_count(operation);
    if (count == 1)
        return operation.opcode == Opcode::Mov;
    const bool takes_only_registers =
        operation.function >= MathFunction::Quotient || size_of(operation.target.type) > sizeof(uint32_t);
    return count == 2 && index == 1 && !takes_only_registers;
}

bool prevents_compaction(const Operation& operation, const Operand& source) {
    return operation.lanes >= kLanesPerRegister && size_of(source.type) == sizeof(uint32_t) &&
           sign_extend(source.bits, kCompactImmediateBits) != static_cast<int32_t>(source.bits);
}

// A sign, 3 bits of exponent and 4 of mantissa, if those hold the float.
std::optional<uint8_t> as_small_float(uint32_t bits) {
    constexpr unsigned kDroppedBits = 19, kSmallestExponent = 124;
    const uint32_t size = ((bits & INT32_MAX) >> kDroppedBits) - (kSmallestExponent << 4);
    if (bits == 0)
        return 0;
    if (bits & low_bits(kDroppedBits) || size == 0 || size > INT8_MAX)
        return std::nullopt;
    return bits >> 31 << 7 | size;
}

template <typename Visit>
void for_each_immediate(Code& code, Visit visit) {
    for (Operation& operation : code.operations) {
        for (unsigned index = 0; index < operation.sources.size(); ++index) {
            Operand& source = operation.sources[index];
            const bool must_move = source.file == File::Immediate && !may_be_immediate(operation, index);
            if (must_move || (source.file == File::Immediate && prevents_compaction(operation, source)))
                visit(source, must_move);
        }
    }
}

class Loader {
public:
    explicit Loader(Code& code) : code_(code) {}

    // The small floats must come first.
    void load(uint32_t bits) {
        const unsigned word = places.size() % kLanesPerRegister, byte = word % kSmallFloatsPerMove;
        if (word == 0)
            current_ = code_.add_variable(1);
        places[bits] = scalar(current_, word);
        const std::optional<uint8_t> small = as_small_float(bits);
        if (small && byte) {
            moves.back().sources[0].bits |= uint32_t{*small} << 8 * byte;
            return;
        }
        Operation& move = moves.emplace_back();
        move.opcode = Opcode::Mov;
        move.lanes = small ? kSmallFloatsPerMove : 1;
        move.ignores_mask = true;
        move.target =
            retyped(shifted(current_, static_cast<int>(word * sizeof(uint32_t))), small ? Type::F : Type::UD);
        move.sources[0] = small ? immediate(*small, Type::VF) : immediate(bits);
    }

    std::map<uint32_t, Operand> places;
    std::vector<Operation> moves;

private:
    Code& code_;
    Operand current_;
};

} // namespace

void load_immediates(Code& code) {
    struct Uses {
        unsigned count = 0;
        bool must_move = false;
    };
    std::vector<uint32_t> order;
    std::map<uint32_t, Uses> uses;
    for_each_immediate(code, [&](const Operand& source, bool must_move) {
        Uses& known = uses[source.bits];
        if (known.count++ == 0)
            order.push_back(source.bits);
        known.must_move |= must_move;
    });
    const auto is_small = [](uint32_t bits) { return as_small_float(bits).has_value(); };
    // Small floats share their moves, so they are counted together.
    unsigned small_uses = 0;
    for (uint32_t bits : order)
        small_uses += !is_small(bits) ? 0 : uses[bits].must_move ? kUsesWorthAMove : uses[bits].count;
    const bool has_room = order.size() <= kMostByChoice;
    std::erase_if(order, [&](uint32_t bits) {
        const unsigned count = is_small(bits) ? small_uses : uses[bits].count;
        return !uses[bits].must_move && (!has_room || count < kUsesWorthAMove);
    });
    std::ranges::stable_partition(order, is_small);

    Loader loader(code);
    for (uint32_t bits : order)
        loader.load(bits);
    for_each_immediate(code, [&](Operand& source, bool) {
        if (const auto found = loader.places.find(source.bits); found != loader.places.end())
            source = retyped(found->second, source.type);
    });
    code.operations.insert(code.operations.begin(), loader.moves.begin(), loader.moves.end());
}

} // namespace tepui::intel
