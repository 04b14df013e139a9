#include "compiler/analysis/derefs.h"
#include "compiler/lower/io_slots.h"
#include "compiler/lower/passes.h"
#include "compiler/lower/vertex_inputs.h"

namespace tepui::compiler {

using namespace ir;

// Indices are constants, as lower_indirect_derefs has run.
bool lower_vertex_inputs(Shader& shader) {
    return shader.stage == Stage::Geometry && rewrite_instrs(shader, [](Builder& b, Instr* instr) {
               const Deref* vector = accessed_deref(instr);
               if (!vector || vector->mode != Mode::shader_in || !vector->root_variable()->type->is_array())
                   return false;
               const Variable& variable = *vector->root_variable();
               const bool is_builtin = variable.builtin != Builtin::None;
               const auto size = is_builtin ? &Type::scalar_count : &Type::location_count;
               const uint32_t position = position_in_variable(vector, size),
                              each = (variable.type->element->*size)();
               IoSlot slot{is_builtin
                               ? builtin_location(variable.builtin) * kMaxComponents + position % each
                               : (variable.location + position % each) * kMaxComponents + variable.component};
               slot.index += position / each * kLocationsPerVertex * kMaxComponents;
               replace(instr, join_io_words(build_before(b, instr), *vector->type, [&]() -> Value {
                           const Immediates imm{.location = slot.location(), .component = slot.component()};
                           ++slot.index;
                           return is_builtin || variable.location >= 0
                                      ? b.intrinsic(Op::load_input, {}, imm, 1)
                                      : b.imm(0);
                       }));
               return true;
           });
}

} // namespace tepui::compiler
