#include "compiler/ir/op.h"

namespace tepui::ir {

namespace {

constexpr std::string_view spelling(std::string_view enumerator) {
    return enumerator.substr(0, enumerator.size() - enumerator.ends_with('_'));
}

} // namespace

constexpr OpInfo kOpInfo[] = {
#define ALU(name, sources, source_kind, result_kind, size, algebra, ...)                                     \
    {#name,                                                                                                  \
     InstrClass::Instr,                                                                                      \
     sources,                                                                                                \
     true,                                                                                                   \
     Effect::Pure,                                                                                           \
     "",                                                                                                     \
     ValueKind::source_kind,                                                                                 \
     ValueKind::result_kind,                                                                                 \
     ResultSize::size,                                                                                       \
     Algebra::algebra},
#include "compiler/ir/alu_ops.def"
#undef ALU
#define OP(name, instr_class, sources, has_result, effect, immediates)                                       \
    {spelling(#name), InstrClass::instr_class, sources,        has_result,        Effect::effect,            \
     immediates,      ValueKind::Any,          ValueKind::Any, ResultSize::Given, Algebra::Plain},
#include "compiler/ir/ops.def"
#undef OP
};

unsigned result_bit_size(Op op, unsigned first, unsigned last, unsigned given) {
    switch (info(op).result_size) {
    case ResultSize::First: return first;
    case ResultSize::Last: return last;
    case ResultSize::One: return 1;
    case ResultSize::Word: return 32;
    case ResultSize::Wide: return 64;
    case ResultSize::Given: break;
    }
    return given;
}

} // namespace tepui::ir
