#include "vulkan/pipeline/resource_types.h"

#include "compiler/ir/rewrite.h"

namespace tepui::vk {
namespace {

void retype(ir::Shader& shader, ir::Variable& variable, const ir::Type* type) {
    variable.type = type;
    ir::for_each_instr(shader, [&](ir::Instr* instr) {
        if (ir::Deref* deref = instr->as<ir::Deref>(); deref && deref->root_variable() == &variable)
            deref->type = deref->parent() ? deref->parent()->type->child(deref->index) : type;
    });
}

const ir::Type* with_layers(const ir::Type* type) {
    if (type->is_array())
        return ir::array_type(with_layers(type->element), type->length);
    ir::ImageShape shape = type->image;
    shape.arrayed = true;
    return ir::opaque_type(type->kind, shape);
}

ir::Variable* layer_input(ir::Shader& shader) {
    ir::Variable* layer = shader.find_builtin(ir::Mode::shader_in, ir::Builtin::Layer);
    if (!layer) {
        layer = shader.add_variable(ir::Mode::shader_in, ir::vector_type(ir::Scalar::Int));
        layer->builtin = ir::Builtin::Layer;
        layer->interpolation = ir::Interpolation::Flat;
    }
    return layer;
}

} // namespace

void size_runtime_array(ir::Shader& shader, ir::Variable& variable, uint32_t length) {
    retype(shader, variable, ir::array_type(variable.type->element, length, variable.type->stride));
}

void add_layer_to_input_attachments(ir::Shader& shader) {
    for (const auto& variable : shader.variables) {
        const ir::Type* element = variable->type->without_arrays();
        if (element->is_opaque() && element->image.dim == ir::Dim::Subpass)
            retype(shader, *variable, with_layers(variable->type));
    }
    ir::rewrite_instrs(shader, [&](ir::Builder& b, ir::Instr* instr) {
        ir::ImageOp* load = instr->as<ir::ImageOp>();
        if (!load || load->image.shape.dim != ir::Dim::Subpass || load->image.shape.arrayed)
            return false;
        b.move_before(load);
        const ir::Value offset = load->get(ir::ImageSource::Coord);
        const ir::Value layer = b.load(b.deref(layer_input(shader)));
        load->image.shape.arrayed = true;
        load->set(shader.arena, ir::ImageSource::Coord, b.vec({offset ? offset : b.zero(2, 32), layer}));
        return true;
    });
}

} // namespace tepui::vk
