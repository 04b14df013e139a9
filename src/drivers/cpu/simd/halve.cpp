#include "drivers/cpu/simd/halve.h"

#include "drivers/cpu/simd/folder.h"
#include "drivers/cpu/simd/optimize.h"

#include <algorithm>

namespace tepui::cpu::simd {

namespace {

// The halves take turns of this many instructions: few enough that the CPU sees both, and enough that most
// temporaries die within one.
constexpr size_t kTurn = 12;

class Halver {
public:
    Halver(const Function& wide, Function& narrow)
        : wide_(wide), narrow_(narrow), folder_(narrow), halves_(wide.instrs.size()) {}

    void run() {
        narrow_.frame_bytes = wide_.frame_bytes;
        narrow_.blocks = wide_.blocks;
        narrow_.instrs.reserve(2 * wide_.instrs.size());
        for (folder_.block = 0; folder_.block < wide_.blocks.size(); ++folder_.block)
            split_block(wide_.blocks[folder_.block], narrow_.blocks[folder_.block]);
        for (const BasicBlock& block : wide_.blocks)
            for (Id phi : block.phis)
                fill_phi(phi);
    }

private:
    unsigned half_count(Id id) const { return wide_[id].type == Type::Scalar ? 1 : 2; }
    unsigned half_bytes() const { return narrow_.lanes * kLaneBytes; }

    Id get(Id id, unsigned half) {
        if (!id)
            return 0;
        const Instr& instr = wide_[id];
        Id& known = halves_[id][instr.type == Type::Scalar ? 0 : half];
        if (!known && instr.is_constant())
            known = constant(id, half);
        else if (!known)
            catch_up();
        return known;
    }

    Id constant(Id id, unsigned half) {
        const Instr& instr = wide_[id];
        if (instr.op == Op::constant)
            return folder_.constant(instr.type,
                                    instr.type == Type::Mask ? instr.imm >> half * narrow_.lanes : instr.imm);
        Lanes lanes{};
        std::copy_n(&wide_.patterns[instr.imm][half * narrow_.lanes], narrow_.lanes, lanes.begin());
        return folder_.constant(Type::Vector, lanes);
    }

    Id add(Op op, Id a, Id b = 0, Id c = 0) { return folder_.add(Instr(op, a, b, c)); }
    Id scalar(uint64_t value) { return folder_.constant(Type::Scalar, value); }

    void split_block(const BasicBlock& source, BasicBlock& block) {
        block.phis.clear();
        block.code.clear();
        for (Id phi : source.phis)
            for (unsigned half = 0; half < half_count(phi); ++half)
                block.phis.push_back(halves_[phi][half] = narrow_.create(wide_[phi]));
        for (Id id : source.code)
            split(id);
        catch_up();
        block.condition = get(source.condition, 0);
    }

    void fill_phi(Id phi) {
        for (unsigned half = 0; half < half_count(phi); ++half) {
            narrow_[halves_[phi][half]].imm = std::ssize(narrow_.phi_inputs);
            for (Id input : wide_.inputs(phi))
                narrow_.phi_inputs.push_back(get(input, half));
        }
    }

    void split(Id id) {
        const Instr& instr = wide_[id];
        if (instr.kind() == OpKind::Writes)
            catch_up();
        if (instr.type == Type::Scalar) {
            halves_[id][0] = whole(instr);
            return;
        }
        halves_[id][0] = part(instr, 0);
        behind_.push_back(id);
        if (behind_.size() >= kTurn)
            catch_up();
    }

    void catch_up() {
        for (Id id : behind_)
            halves_[id][1] = part(wide_[id], 1);
        behind_.clear();
    }

    Instr on_half(Instr instr, unsigned half) {
        for (Id& arg : instr.args)
            arg = get(arg, half);
        return instr;
    }

    // An instruction that gives a scalar, or nothing.
    Id whole(Instr instr) {
        const Id a = instr.args[0];
        unsigned half = 0;
        switch (instr.op) {
        case Op::any:
        case Op::all: {
            const Id high = get(a, 1);
            return add(instr.op, add(instr.op == Op::any ? Op::mask_or : Op::mask_and, get(a, 0), high));
        }
        case Op::mask_to_bits: {
            const Id high = add(Op::s_shl, add(instr.op, get(a, 1)), scalar(narrow_.lanes));
            return add(Op::s_or, add(instr.op, get(a, 0)), high);
        }
        case Op::lane:
            half = instr.imm / narrow_.lanes;
            instr.imm %= narrow_.lanes;
            break;
        case Op::store_piece:
            half = instr.piece * instr.bytes / half_bytes();
            instr.piece %= half_bytes() / instr.bytes;
            break;
        case Op::store:
            instr.bytes = half_bytes();
            folder_.add(on_half(instr, half++));
            instr.imm += half_bytes();
            break;
        default: break;
        }
        return folder_.add(on_half(instr, half));
    }

    // One half of a vector or mask.
    Id part(Instr instr, unsigned half) {
        const auto [a, b, c, unused] = instr.args;
        switch (instr.op) {
        case Op::bits_to_mask: return add(instr.op, add(Op::s_shr, get(a, 0), scalar(half * narrow_.lanes)));
        case Op::permute: {
            const Id from_high = add(instr.op, get(a, 1), get(b, half));
            const Id from_low = add(instr.op, get(a, 0), get(b, half));
            const Id to_sign_bit = folder_.constant(Type::Vector, std::countl_zero(narrow_.lanes));
            return add(Op::select, add(Op::sign_mask, add(Op::shl, get(b, half), to_sign_bit)), from_high,
                       from_low);
        }
        case Op::blend: instr.imm = instr.imm >> half * narrow_.lanes & narrow_.full_mask(); break;
        case Op::load:
            instr.bytes = half_bytes();
            instr.imm += half * half_bytes();
            break;
        case Op::load_piece:
            if (instr.piece * instr.bytes / half_bytes() != half)
                return get(c, half);
            instr.piece %= half_bytes() / instr.bytes;
            break;
        default: break;
        }
        return folder_.add(on_half(instr, half));
    }

    const Function& wide_;
    Function& narrow_;
    Folder folder_;
    // A scalar has only the first.
    std::vector<std::array<Id, 2>> halves_;
    // The values whose high halves are yet to be made.
    std::vector<Id> behind_;
};

} // namespace

Function halve(const Function& wide) {
    Function narrow(wide.lanes / 2);
    Halver(wide, narrow).run();
    skip_unused_lanes(narrow);
    sink_and_sweep(narrow);
    return narrow;
}

} // namespace tepui::cpu::simd
