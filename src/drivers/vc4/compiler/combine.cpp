#include "drivers/vc4/compiler/code.h"

#include <utility>

namespace tepui::vc4 {

namespace {

using Kind = Operand::Kind;

// Fills in one instruction. Each step says whether what it adds fits.
class Combiner {
public:
    std::optional<Bundle> run(std::span<const Op> ops) {
        // Moves take the unit that is left.
        for (bool moves : {false, true}) {
            for (const Op& op : ops) {
                if ((op.is_move() && !op.packs_color()) == moves && !assign(op))
                    return std::nullopt;
            }
        }
        const bool fits =
            add_target(adder_, false) && add_target(multiplier_, true) && add_sources() && add_packing();
        return fits && instr_.peripheral_accesses() <= 1 ? std::optional(bundle_) : std::nullopt;
    }

private:
    template <typename Value>
    static bool claim(std::optional<Value>& held, Value wanted) {
        return *(held = held.value_or(wanted)) == wanted;
    }

    bool assign(const Op& op) {
        if (op.signal != Signal::None)
            return std::exchange(instr_.signal, op.signal) == Signal::None;
        if (op.add != AddOp::Nop && !op.packs_color() && !adder_) {
            adder_ = &op;
            instr_.add_op = op.add;
            instr_.add_condition = op.condition;
            instr_.sets_flags = op.sets_flags;
        } else if (op.mul != MulOp::Nop && !multiplier_) {
            multiplier_ = &op;
            instr_.mul_op = op.mul;
            instr_.mul_condition = op.condition;
        } else {
            return false;
        }
        if (op.parameter)
            bundle_.uniform = op.parameter;
        return !op.rotation || add_immediate(kRotateImmediates + op.rotation);
    }

    bool add_target(const Op* op, bool is_mul) {
        if (!op)
            return true;
        (is_mul ? instr_.mul_target : instr_.add_target) = op->port();
        if (op->target.file && !claim(swaps_, (*op->target.file == File::A) == is_mul))
            return false;
        instr_.swaps_files = swaps_.value_or(false);
        return true;
    }

    bool add_immediate(uint32_t code) {
        if (instr_.signal == Signal::SmallImmediate)
            return instr_.read_b == code;
        if (instr_.signal != Signal::None || instr_.read_b != address(Read::Nothing))
            return false;
        instr_.signal = Signal::SmallImmediate;
        instr_.read_b = code;
        return true;
    }

    std::optional<Mux> add_read(uint32_t place, std::optional<File> only) {
        for (uint32_t held : {place, address(Read::Nothing)}) {
            if (only != File::B && instr_.read_a == held) {
                instr_.read_a = place;
                return Mux::A;
            }
            if (only != File::A && instr_.signal != Signal::SmallImmediate && instr_.read_b == held) {
                instr_.read_b = place;
                return Mux::B;
            }
        }
        return std::nullopt;
    }

    std::optional<Mux> add_source(const Operand& source) {
        if (source.kind == Kind::Accumulator)
            return Mux{source.index};
        if (source.kind == Kind::Address)
            return add_read(source.index, source.file);
        if (source.kind == Kind::Immediate)
            return add_immediate(source.index) ? std::optional(Mux::B) : std::nullopt;
        if (source.uniform_kind == UniformKind::Literal) {
            if (const auto code = small_immediate_code(source.index); code && add_immediate(*code))
                return Mux::B;
        }
        return claim(bundle_.uniform, source.uniform()) ? add_read(address(Read::Uniform), {}) : std::nullopt;
    }

    // Those with the least choice go first.
    bool add_sources() {
        const auto freedom = [](const Operand& source) {
            const bool is_literal = source.is_uniform() && source.uniform_kind == UniformKind::Literal;
            return source.file || source.kind == Kind::Immediate ? 0 : is_literal ? 1 : 2;
        };
        Mux* const muxes[] = {&instr_.add_a, &instr_.add_b, &instr_.mul_a, &instr_.mul_b};
        for (int round : {0, 1, 2}) {
            for (unsigned index = 0; index < std::size(muxes); ++index) {
                const Op* op = index < 2 ? adder_ : multiplier_;
                if (!op || freedom(op->sources[index % 2]) != round)
                    continue;
                const std::optional<Mux> mux = add_source(op->sources[index % 2]);
                if (!mux)
                    return false;
                *muxes[index] = *mux;
            }
        }
        return true;
    }

    bool add_packing() {
        std::optional<bool> converts_color;
        for (const Op* op : {adder_, multiplier_}) {
            if (op && op->pack != Pack::None &&
                (std::exchange(instr_.pack, op->pack) != Pack::None ||
                 !claim(converts_color, op->packs_color())))
                return false;
            for (const Operand& source :
                 op ? std::span<const Operand>(op->sources) : std::span<const Operand>()) {
                if (source.unpack == Unpack::None)
                    continue;
                const Mux mux = source.is(Mux::R4) ? Mux::R4 : Mux::A;
                // The unpacking would apply to the other unit's read too.
                const bool is_shared = op == adder_ ? instr_.multiplier_reads(mux) : instr_.adder_reads(mux);
                if (is_shared || !claim(converts_color, mux == Mux::R4))
                    return false;
                instr_.unpack = source.unpack;
            }
        }
        instr_.converts_color = converts_color.value_or(false);
        return true;
    }

    Bundle bundle_;
    Instruction& instr_ = bundle_.instruction;
    const Op *adder_ = nullptr, *multiplier_ = nullptr;
    std::optional<bool> swaps_;
};

} // namespace

std::optional<Bundle> combine(std::span<const Op> ops) {
    return Combiner().run(ops);
}

} // namespace tepui::vc4
