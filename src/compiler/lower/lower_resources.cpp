#include "compiler/lower/lower_resources.h"
#include "compiler/ir/rewrite.h"
#include "compiler/lower/passes.h"

namespace tepui::compiler {

using namespace ir;

namespace {

// Arrays of arrays are numbered row by row.
Value flat_index(Builder& b, const Deref* deref, uint32_t& count) {
    const Deref* parent = deref->parent();
    if (!parent)
        return b.imm(0);
    if (!parent->parent()) {
        count = parent->type->length;
        return deref->source(1);
    }
    const Value row = flat_index(b, parent, count);
    count *= parent->type->length;
    return b.iadd(b.imul(row, b.imm(parent->type->length)), deref->source(1));
}

ResourceKind kind_of(const Type& type, ImageSource source) {
    if (source == ImageSource::Sampler)
        return ResourceKind::Sampler;
    const bool is_storage = type.kind == Type::Kind::Image && type.image.dim != Dim::Subpass;
    return is_storage ? ResourceKind::Image : ResourceKind::Texture;
}

bool lower_source(Builder& b, ImageOp* op, ImageSource source) {
    const Value value = op->get(source);
    const Deref* deref = value ? value->as<Deref>() : nullptr;
    if (!deref)
        return false;
    op->image.access |= deref->root_variable()->access;
    b.move_before(op);
    op->set(b.shader.arena, source,
            build_resource(b, deref, kind_of(*deref->type, source), op->image.access));
    return true;
}

} // namespace

Value build_resource(Builder& builder, const Deref* deref, ResourceKind kind, AccessFlags access) {
    const Variable& variable = *deref->root_variable();
    Immediates imm = {.access = access & Access::NonUniform,
                      .set = variable.set,
                      .binding = static_cast<uint32_t>(variable.binding),
                      .count = 1,
                      .resource = kind};
    const Value index = flat_index(builder, deref, imm.count);
    return builder.intrinsic(Op::resource, {index}, imm, 1);
}

bool lower_resources(Shader& shader) {
    return rewrite_instrs(shader, [](Builder& b, Instr* instr) {
        ImageOp* op = instr->as<ImageOp>();
        if (!op)
            return false;
        const bool had_image = lower_source(b, op, ImageSource::Image);
        return lower_source(b, op, ImageSource::Sampler) || had_image;
    });
}

} // namespace tepui::compiler
