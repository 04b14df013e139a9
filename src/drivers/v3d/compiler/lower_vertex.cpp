// A vertex shader transforms its own position to the window, and writes its outputs as rows of vertex memory.

#include "compiler/ir/library.h"
#include "drivers/v3d/compiler/lowering.h"
#include "util/bits.h"

#include <algorithm>

namespace tepui::v3d {
namespace {

using namespace ir;

constexpr uint32_t kPosition = builtin_location(Builtin::Position);

// The hardware counts instances from 0.
void lower_inputs(Variant& variant, const VertexKey& key) {
    for_each_instr(*variant.shader, [&](Instr* instr) {
        Intrinsic* read = instr->as<Intrinsic>();
        if (instr->op == Op::load_input && key.swapped_attributes >> read->imm.location & 1 &&
            read->imm.component % 2 == 0)
            read->imm.component ^= 2;
        if (instr->op != Op::load_system_value || read->imm.builtin != Builtin::InstanceIndex)
            return;
        Builder& b = build_before(variant.b, instr);
        const auto load = [&](Builtin builtin) {
            return b.intrinsic(Op::load_system_value, {}, {.builtin = builtin}, 1);
        };
        const Value instance = load(Builtin::InstanceIndex);
        replace(instr, b.iadd(instance, load(Builtin::BaseInstance)));
    });
}

// A cull distance is passed as 0 or 1, and so is 0 throughout a primitive that is culled.
Value varying_value(Variant& variant, const compiler::IoUsage& varying) {
    const Value value = variant.output_or_zero(varying.location, varying.component);
    const bool is_for_culling = varying.blend_index != 0;
    return is_for_culling ? variant.b.b2f(variant.b.fge(value, variant.b.imm_float(0))) : value;
}

bool reads_vertex_memory(const Instr* instr) {
    const Builtin builtin =
        instr->op == Op::load_system_value ? instr->as<Intrinsic>()->imm.builtin : Builtin::None;
    return instr->op == Op::load_input || builtin == Builtin::VertexIndex ||
           builtin == Builtin::InstanceIndex;
}

// What stands at the top level, of a value or around it.
Instr* outermost(Instr* instr) {
    instr = instr->op == Op::phi ? instr->as<Phi>()->construct : instr;
    while (instr->region->parent)
        instr = instr->region->parent;
    return instr;
}

// Outputs overwrite the inputs, so they wait for the last of those.
void store_early(Shader& shader) {
    Instr* last_read = shader.entry->body.first;
    for_each_instr(
        shader, [&](Instr* instr) { last_read = reads_vertex_memory(instr) ? outermost(instr) : last_read; });
    std::vector<Instr*> stores;
    uint32_t position = 0;
    for (Instr* instr : shader.entry->body) {
        instr->scratch = position++;
        if (instr->op == Op::store_output)
            stores.push_back(instr);
    }
    for (Instr* store : stores) {
        Instr* after = std::max(last_read, outermost(store->source(0)),
                                [](const Instr* x, const Instr* y) { return x->scratch < y->scratch; });
        store->unlink();
        shader.entry->body.insert_before(after->next, store);
    }
}

} // namespace

void lower_vertex(Variant& variant, const VertexKey& key, bool is_for_binner) {
    Builder& b = variant.b;
    lower_inputs(variant, key);
    variant.is_indirect = key.is_indirect;
    variant.take_outputs();
    // The binner and the renderer must find the same place.
    b.exact = true;
    const auto position = [&](uint8_t axis) { return variant.output_or_zero(kPosition, axis); };
    const Value inverse_w = b.fdiv(b.imm_float(1), position(3));
    const auto scaled = [&](uint8_t axis) {
        return b.fmul(b.fmul(position(axis), variant.uniform({UniformKind::ViewportScale, axis})), inverse_w);
    };
    std::vector<Value> rows;
    if (is_for_binner)
        rows = {position(0), position(1), position(2), position(3)};
    // The hardware rounds these 256ths of a pixel again, to 64ths.
    for (uint8_t axis = 0; axis < 2; ++axis)
        rows.push_back(b.f2i(b.ffloor(scaled(axis))));
    if (!is_for_binner) {
        rows.push_back(b.fadd(scaled(2), variant.uniform({UniformKind::DepthOffset})));
        rows.push_back(inverse_w);
    }
    if (key.has_point_size)
        rows.push_back(library::clamp(b, variant.output_or_zero(builtin_location(Builtin::PointSize)),
                                      b.imm_float(1), b.imm_float(kLargestPoint)));
    if (!is_for_binner) {
        for (const compiler::IoUsage& varying : variant.program.varyings)
            rows.push_back(varying_value(variant, varying));
    } else if (key.captures) {
        for (const CapturedWord& word : variant.program.captured)
            rows.push_back(variant.output_or_zero(word.location, word.component));
    }
    for (uint32_t row = 0; row < rows.size(); ++row)
        variant.store_output(row, 0, rows[row]);
    variant.kernel.sectors = divide_up(rows.size(), kRowsInSector);
}

void place_rows(Variant& variant) {
    Kernel& kernel = variant.kernel;
    const compiler::ShaderUsage usage = compiler::gather_usage(*variant.shader);
    kernel.reads_instance = usage.system_values.has(Builtin::InstanceIndex);
    kernel.reads_vertex = usage.system_values.has(Builtin::VertexIndex);
    std::array<uint32_t, hal::kMaxVertexAttributes> first_rows;
    uint32_t rows = kernel.reads_instance + kernel.reads_vertex;
    for (uint32_t location = 0; location < first_rows.size(); ++location) {
        first_rows[location] = rows;
        rows += kernel.attribute_rows[location] =
            std::bit_width(usage.input_mask(location) | (location == variant.program.first_attribute));
    }
    kernel.sectors = std::max(kernel.sectors, divide_up(rows, kRowsInSector));
    for_each_instr(*variant.shader, [&](Instr* instr) {
        if (instr->op == Op::load_input) {
            Immediates& place = instr->as<Intrinsic>()->imm;
            place.location = first_rows[place.location] + std::exchange(place.component, 0);
        }
    });
    store_early(*variant.shader);
}

} // namespace tepui::v3d
