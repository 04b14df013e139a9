#include "compiler/lower/clip_distances.h"

#include "compiler/ir/rewrite.h"

namespace tepui::compiler {

using namespace ir;

void lower_clip_distances(Shader& vertex, Shader& fragment) {
    constexpr uint32_t kFirst = builtin_location(Builtin::ClipDistance);
    uint32_t free_location = 0;
    std::vector<Intrinsic*> distances;
    for_each_instr(vertex, [&](Instr* instr) {
        if (instr->op != Op::store_output)
            return;
        const uint32_t location = instr->as<Intrinsic>()->imm.location;
        if (location < kGenericLocations)
            free_location = std::max(free_location, location + 1);
        else if (location == kFirst || location == kFirst + 1)
            distances.push_back(instr->as<Intrinsic>());
    });

    Builder b(fragment, *fragment.entry);
    b.move_to_end(fragment.entry->body);
    Value nearest = nullptr;
    for (Intrinsic* store : distances) {
        store->imm.location += free_location - kFirst;
        const Value distance = b.intrinsic(Op::load_input, {}, store->imm, 1);
        nearest = nearest ? b.fmin(nearest, distance) : distance;
    }
    if (nearest)
        b.intrinsic(Op::terminate, {b.flt(nearest, b.imm_float(0))});
}

} // namespace tepui::compiler
