#include "compiler/ir/combine.h"
#include "compiler/ir/rewrite.h"
#include "compiler/opt/passes.h"

namespace tepui::compiler {

using namespace ir;

namespace {

// The order of two products decides which one is fused into their sum, and so decides its bits.
bool may_swap_sources(const Instr& instr) {
    if (info(instr.op).algebra != Algebra::Commutative)
        return false;
    return instr.op != Op::fadd || instr.source(0)->op != Op::fmul || instr.source(1)->op != Op::fmul;
}

uint64_t mix(uint64_t hash, uint64_t word) {
    constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
    return (std::rotl(hash, 23) ^ word) * kGoldenRatio;
}

uint64_t hash_operands(const Instr& instr) {
    switch (info(instr.op).instr_class) {
    case InstrClass::Constant: {
        uint64_t hash = 0;
        for (unsigned lane = 0; lane < instr.components; ++lane)
            hash = mix(hash, static_cast<const Constant&>(instr).bits[lane]);
        return hash;
    }
    case InstrClass::Swizzle: return std::bit_cast<uint32_t>(static_cast<const Swizzle&>(instr).lanes);
    case InstrClass::Deref: {
        const auto& deref = static_cast<const Deref&>(instr);
        return reinterpret_cast<uintptr_t>(deref.variable) + deref.index;
    }
    case InstrClass::Intrinsic: {
        const Immediates& imm = static_cast<const Intrinsic&>(instr).imm;
        return mix(imm.location * kMaxComponents + imm.component, uint64_t{imm.set} << 32 | imm.binding);
    }
    default: return 0;
    }
}

uint64_t hash(const Instr& instr) {
    uint64_t sources = 0;
    for (unsigned index = 0; index < instr.source_count; ++index) {
        // The first two count alike, as they may be swapped.
        const uint64_t id = instr.source(index)->id;
        sources = index < 2 ? sources + (id + 1) * (id + 1) : mix(sources, id);
    }
    const uint64_t shape = static_cast<unsigned>(instr.op) << 16 | instr.components << 8 | instr.bit_size;
    return mix(mix(mix(0, shape), sources), hash_operands(instr));
}

bool have_equal_operands(const Instr& a, const Instr& b) {
    switch (info(a.op).instr_class) {
    case InstrClass::Constant: return a.as<Constant>()->bits == b.as<Constant>()->bits;
    case InstrClass::Swizzle: return a.as<Swizzle>()->lanes == b.as<Swizzle>()->lanes;
    case InstrClass::Intrinsic: return a.as<Intrinsic>()->imm == b.as<Intrinsic>()->imm;
    case InstrClass::Deref:
        return a.as<Deref>()->variable == b.as<Deref>()->variable &&
               a.as<Deref>()->index == b.as<Deref>()->index && a.as<Deref>()->type == b.as<Deref>()->type;
    case InstrClass::ImageOp:
        return a.as<ImageOp>()->image == b.as<ImageOp>()->image &&
               a.as<ImageOp>()->present == b.as<ImageOp>()->present;
    default: return true;
    }
}

bool are_equal(const Instr& a, const Instr& b) {
    if (a.op != b.op || a.components != b.components || a.bit_size != b.bit_size ||
        a.source_count != b.source_count)
        return false;
    const bool are_swapped = may_swap_sources(a) && a.source(0) == b.source(1) && a.source(1) == b.source(0);
    for (unsigned index = are_swapped ? 2 : 0; index < a.source_count; ++index) {
        if (a.source(index) != b.source(index))
            return false;
    }
    return have_equal_operands(a, b);
}

// One table serves every scope: an entry whose region has ended is overwritten when it next matches.
class Numbering {
public:
    explicit Numbering(Region& body) : body_(body), after_constants_(body.first), table_(kFirstSize) {}

    bool number(Region& region) {
        bool changed = false;
        for (Instr* instr : region) {
            if (Construct* construct = instr->as<Construct>()) {
                // `scratch` says which region is open.
                construct->scratch = 0;
                for (Region& nested : construct->regions()) {
                    changed |= number(nested);
                    ++construct->scratch;
                }
            } else if (instr->components && instr->effect() <= Effect::Convergent &&
                       !is_subgroup_op(instr->op)) {
                changed |= merge(instr);
            }
        }
        return changed;
    }

private:
    static constexpr size_t kFirstSize = 512;

    struct Entry {
        Instr* instr = nullptr;
        uint32_t hash = 0;
    };

    static bool can_stand_for(const Instr* earlier, const Instr* instr) {
        if (instr->effect() == Effect::Convergent)
            return earlier->region == instr->region;
        const Construct* parent = earlier->region->parent;
        return !parent || earlier->region == parent->region_storage.data() + parent->scratch;
    }

    Entry& find(const Instr& instr, uint32_t instr_hash) {
        for (size_t index = instr_hash;; ++index) {
            Entry& entry = table_[index & (table_.size() - 1)];
            if (!entry.instr || (entry.hash == instr_hash && are_equal(*entry.instr, instr)))
                return entry;
        }
    }

    void grow() {
        for (const Entry& entry : std::exchange(table_, std::vector<Entry>(4 * table_.size()))) {
            if (entry.instr)
                find(*entry.instr, entry.hash) = entry;
        }
    }

    bool merge(Instr* instr) {
        if (instr == after_constants_ && (instr->op == Op::constant || instr->op == Op::undef))
            after_constants_ = instr->next;
        const auto instr_hash = static_cast<uint32_t>(hash(*instr) >> 32);
        Entry& entry = find(*instr, instr_hash);
        if (entry.instr && can_stand_for(entry.instr, instr)) {
            entry.instr->exact |= instr->exact;
            entry.instr->relaxed &= instr->relaxed;
            replace(instr, entry.instr);
            return true;
        }
        used_ += !entry.instr;
        entry = {instr, instr_hash};
        if (2 * used_ > table_.size())
            grow();
        return (instr->op == Op::constant || instr->op == Op::undef) && move_to_top(instr);
    }

    // There every region shares it, so that equal constants are one value.
    bool move_to_top(Instr* constant) {
        if (constant->next == after_constants_)
            return false;
        constant->unlink();
        body_.insert_before(after_constants_, constant);
        return true;
    }

    Region& body_;
    Instr* after_constants_;
    std::vector<Entry> table_;
    size_t used_ = 0;
};

} // namespace

bool number_values(Shader& shader) {
    return Numbering(shader.entry->body).number(shader.entry->body);
}

} // namespace tepui::compiler
