#include "compiler/ir/rewrite.h"
#include "compiler/lower/lookups.h"
#include "compiler/lower/passes.h"

namespace tepui::compiler {

using namespace ir;

bool lower_cube_lookups(Shader& shader) {
    return rewrite_instrs(shader, [](Builder& b, Instr* instr) {
        ImageOp* lookup = instr->as<ImageOp>();
        const bool filters =
            instr->op == Op::tex_sample || instr->op == Op::tex_gather || instr->op == Op::tex_query_lod;
        if (!filters || lookup->image.shape.dim != Dim::Cube)
            return false;
        b.move_before(instr);
        if (lookup->get(ImageSource::Ddx))
            fold_into_level(b, *lookup, b.imm_float(0));
        const Value coord = lookup->get(ImageSource::Coord), direction = b.channels(coord, 0, 3),
                    sizes = b.fabs(direction);
        Value largest = b.channel(sizes, 0);
        for (const unsigned axis : {1, 2})
            largest = b.fmax(largest, b.channel(sizes, axis));
        const Value scaled = b.fmul(direction, b.fdiv(b.imm_float(1), largest));
        lookup->set(b.shader.arena, ImageSource::Coord,
                    coord->components > 3 ? b.vec({scaled, b.channel(coord, 3)}) : scaled);
        return true;
    });
}

} // namespace tepui::compiler
