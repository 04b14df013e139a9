#include "compiler/analysis/derefs.h"
#include "compiler/opt/passes.h"

namespace tepui::compiler {

using namespace ir;

namespace {

bool is_known(const Instr* value) {
    return value->op == Op::constant || value->op == Op::undef;
}

// Arithmetic reads an undefined value as zero, which is what programs that forget to set one expect.
Value fold_alu(Builder& b, Instr* instr) {
    if (instr->op == Op::bcsel) {
        for (unsigned index : {1, 2}) {
            if (instr->source(index)->op == Op::undef)
                return instr->source(3 - index);
        }
    }
    bool has_undef = false;
    bool all_known = true;
    for (unsigned index = 0; index < instr->source_count; ++index) {
        has_undef |= instr->source(index)->op == Op::undef;
        all_known &= is_known(instr->source(index));
    }
    if (!all_known && !has_undef)
        return nullptr;
    build_before(b, instr);
    std::array<Value, kMaxComponents> sources{};
    for (unsigned index = 0; index < instr->source_count; ++index) {
        const Value source = instr->source(index);
        sources[index] = source->op == Op::undef ? b.zero(source->components, source->bit_size) : source;
    }
    return b.alu(instr->op, std::span(sources.data(), instr->source_count), instr->bit_size);
}

Value fold_swizzle(Builder& b, Swizzle* swizzle) {
    const Value source = swizzle->source(0);
    const std::span lanes(swizzle->lanes.data(), swizzle->components);
    bool is_identity = lanes.size() == source->components;
    for (unsigned lane = 0; lane < lanes.size(); ++lane)
        is_identity &= lanes[lane] == lane;
    if (!is_identity && !is_known(source) && source->op != Op::vec && source->op != Op::swizzle)
        return nullptr;
    b.move_before(swizzle);
    return source->op == Op::undef ? b.undef(lanes.size(), source->bit_size) : b.swizzle(source, lanes);
}

Value fold_vec(Builder& b, Instr* vec) {
    const auto origin = [](Value lane) { return lane->op == Op::swizzle ? lane->source(0) : lane; };
    std::array<Value, kMaxComponents> lanes{};
    bool has_one_origin = true;
    bool is_constant = true;
    for (unsigned lane = 0; lane < vec->components; ++lane) {
        lanes[lane] = vec->source(lane);
        has_one_origin &= origin(lanes[lane]) == origin(lanes[0]);
        is_constant &= lanes[lane]->op == Op::constant;
    }
    if (!has_one_origin && !is_constant)
        return nullptr;
    b.move_before(vec);
    if (lanes[0]->op == Op::undef)
        return b.undef(vec->components, vec->bit_size);
    return b.vec(std::span(lanes.data(), vec->components));
}

Value fold_load(Builder& b, Instr* load) {
    const Deref* deref = accessed_deref(load);
    if (deref->mode != Mode::mem_constant || !is_direct(deref))
        return nullptr;
    const std::span<const uint64_t> scalars = deref->root_variable()->initializer;
    if (scalars.empty())
        return nullptr;
    b.move_before(load);
    const uint32_t first = position_in_variable(deref, &Type::scalar_count);
    return b.constant(scalars.subspan(first, load->components), load->bit_size);
}

Value fold_derivative(Builder& b, Instr* instr) {
    if (!is_known(instr->source(0)))
        return nullptr;
    // It is not zero for an infinity or a NaN.
    if (instr->source(0)->op == Op::constant)
        return build_before(b, instr).fsub(instr->source(0), instr->source(0));
    return build_before(b, instr).zero(instr->components, instr->bit_size);
}

Value fold(Builder& b, Instr* instr) {
    switch (instr->op) {
    case Op::swizzle: return fold_swizzle(b, static_cast<Swizzle*>(instr));
    case Op::vec: return fold_vec(b, instr);
    case Op::load_deref: return fold_load(b, instr);
    case Op::ddx:
    case Op::ddy: return fold_derivative(b, instr);
    default: return is_alu(instr->op) ? fold_alu(b, instr) : nullptr;
    }
}

bool does_nothing(const Instr* instr) {
    if (instr->op == Op::terminate || instr->op == Op::demote)
        return constant_bits(instr->source(0)) == 0;
    return instr->op == Op::store_output && instr->source(0)->op == Op::undef;
}

} // namespace

bool fold_constants(Shader& shader) {
    return rewrite_instrs(shader, [](Builder& b, Instr* instr) {
        const Value folded = fold(b, instr);
        if (!folded && !does_nothing(instr))
            return false;
        replace(instr, folded);
        return true;
    });
}

} // namespace tepui::compiler
