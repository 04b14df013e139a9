#include "compiler/ir/library.h"
#include "compiler/ir/rewrite.h"
#include "compiler/lower/passes.h"

namespace tepui::compiler {

using namespace ir;

namespace {

// On the face, a direction lands at its other two components over the major one, from -1 to 1.
Value level_of_gradients(Builder& b, const ImageOp& lookup, Value direction, Value largest) {
    const auto is_major = [&](unsigned axis) { return b.fge(b.fabs(b.channel(direction, axis)), largest); };
    const Value is_z = is_major(2), is_y = is_major(1);
    const auto major = [&](Value vector) {
        const Value x = b.channel(vector, 0), y = b.channel(vector, 1), z = b.channel(vector, 2);
        return b.bcsel(is_z, z, b.bcsel(is_y, y, x));
    };
    const auto squared_change = [&](ImageSource which) {
        const Value gradient = lookup.get(which), depth = major(direction);
        const Value change =
            b.fdiv(b.fsub(gradient, b.fmul(direction, b.fdiv(major(gradient), depth))), depth);
        return library::dot(b, change, change);
    };
    ImageSources sources;
    sources[ImageSource::Image] = lookup.get(ImageSource::Image);
    sources[ImageSource::Lod] = b.imm(0);
    const Value size =
        b.channel(b.image_op(Op::tex_size, lookup.image, sources, 2 + lookup.image.shape.arrayed), 0);
    const Value along_x = squared_change(ImageSource::Ddx), along_y = squared_change(ImageSource::Ddy);
    const Value longest = b.fsqrt(b.fmax(along_x, along_y));
    const Value half = b.imm_float(0.5);
    return b.flog2(b.fmul(longest, b.fmul(b.u2f(size), half)));
}

} // namespace

bool lower_cube_lookups(Shader& shader) {
    return rewrite_instrs(shader, [](Builder& b, Instr* instr) {
        ImageOp* lookup = instr->as<ImageOp>();
        const bool filters =
            instr->op == Op::tex_sample || instr->op == Op::tex_gather || instr->op == Op::tex_query_lod;
        if (!filters || lookup->image.shape.dim != Dim::Cube)
            return false;
        b.move_before(instr);
        const Value coord = lookup->get(ImageSource::Coord), direction = b.channels(coord, 0, 3),
                    sizes = b.fabs(direction);
        Value largest = b.channel(sizes, 0);
        for (const unsigned axis : {1, 2})
            largest = b.fmax(largest, b.channel(sizes, axis));
        const Value scaled = b.fmul(direction, b.fdiv(b.imm_float(1), largest));
        lookup->set(b.shader.arena, ImageSource::Coord,
                    coord->components > 3 ? b.vec({scaled, b.channel(coord, 3)}) : scaled);
        if (lookup->get(ImageSource::Ddx)) {
            lookup->set(b.shader.arena, ImageSource::Lod, level_of_gradients(b, *lookup, direction, largest));
            lookup->set(b.shader.arena, ImageSource::Ddx, nullptr);
            lookup->set(b.shader.arena, ImageSource::Ddy, nullptr);
        }
        return true;
    });
}

} // namespace tepui::compiler
