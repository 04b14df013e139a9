#include "compiler/analysis/number_kinds.h"

#include "compiler/ir/rewrite.h"

namespace tepui::compiler {

using namespace ir;

namespace {

bool is_integral(ValueKind kind) {
    return kind == ValueKind::Int || kind == ValueKind::Uint;
}

bool is_number(const Instr* value) {
    return value->bit_size > 1 && value->op != Op::resource;
}

bool demands_integer(const Use& use) {
    const Instr* user = use.user;
    if (const ImageOp* image = user->as<ImageOp>())
        return user->op == Op::tex_fetch || user->op == Op::tex_size ||
               use.value == image->get(ImageSource::Offset);
    if (user->op == Op::store_memory)
        return &use != &user->sources[2];
    return user->op == Op::load_memory || user->op == Op::resource ||
           (is_alu(user->op) && is_integral(info(user->op).source_kind));
}

} // namespace

bool is_passed_on(const Use& use) {
    const Op op = receiver(use)->op;
    return op == Op::vec || op == Op::swizzle || op == Op::phi ||
           (op == Op::bcsel && &use != use.user->sources);
}

NumberKinds::NumberKinds(const Shader& shader) : integers_(shader.value_count) {
    std::vector<const Instr*> pending;
    const auto mark = [&](const Instr* value) {
        const bool is_shared = value->op == Op::constant || value->op == Op::undef;
        if (is_number(value) && !is_shared && !integers_[value->id]) {
            integers_[value->id] = true;
            pending.push_back(value);
        }
    };
    for_each_instr(shader, [&](const Instr* instr) {
        if (is_alu(instr->op) && is_integral(info(instr->op).result_kind))
            mark(instr);
        for (const Use& use : std::span(instr->sources, instr->source_count)) {
            if (demands_integer(use))
                mark(use.value);
        }
    });
    while (!pending.empty()) {
        const Instr* value = pending.back();
        pending.pop_back();
        for (const Use* use = value->first_use; use; use = use->next) {
            if (is_passed_on(*use))
                mark(receiver(*use));
        }
        if (const Phi* phi = value->as<Phi>())
            for_each_incoming(phi, [&](const Use& use) { mark(use.value); });
        for (const Use& use : std::span(value->sources, value->source_count)) {
            if (is_passed_on(use))
                mark(use.value);
        }
    }
}

bool NumberKinds::takes_integer(const Use& use) const {
    if (!is_number(use.value))
        return false;
    return is_passed_on(use) ? is_integer(receiver(use)) : demands_integer(use) || is_integer(use.value);
}

} // namespace tepui::compiler
