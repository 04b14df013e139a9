#include "compiler/ir/rewrite.h"
#include "compiler/lower/passes.h"

namespace tepui::compiler {

using namespace ir;

bool lower_subpass_loads(Shader& shader) {
    return rewrite_instrs(shader, [](Builder& b, Instr* instr) {
        ImageOp* load = instr->as<ImageOp>();
        if (!load || load->image.shape.dim != Dim::Subpass)
            return false;
        b.move_before(load);
        const Value position = b.intrinsic(Op::load_system_value, {}, {.builtin = Builtin::FragCoord}, 4);
        Value pixel = b.f2i(b.channels(position, 0, 2));
        if (load->image.shape.arrayed)
            pixel = b.vec({pixel, b.imm(0)});
        if (const Value offset = load->get(ImageSource::Coord))
            pixel = b.iadd(pixel, offset);
        load->op = Op::tex_fetch;
        load->image.shape.dim = Dim::D2;
        load->set(b.shader.arena, ImageSource::Coord, pixel);
        if (!load->image.shape.multisampled)
            load->set(b.shader.arena, ImageSource::Lod, b.imm(0));
        return true;
    });
}

} // namespace tepui::compiler
