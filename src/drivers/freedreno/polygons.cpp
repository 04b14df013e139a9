#include "drivers/freedreno/polygons.h"

#include "compiler/ir/builder.h"
#include "meta/screen_program.h"

namespace tepui::freedreno {

namespace {

using ir::Op;
using ir::Value;

class Lister {
public:
    explicit Lister(ir::Builder& builder) : b(builder) {}

    void emit();

private:
    static constexpr ir::Immediates kAccess = {.align = 4, .mode = ir::Mode::mem_ssbo};

    Value constant(uint32_t offset) { return meta::constant_word(b, offset); }
    Value buffer(uint32_t slot) { return meta::storage_slot(b, slot); }
    Value is(hal::Topology topology) {
        return b.ieq(constant(offsetof(PolygonList, topology)), b.imm(static_cast<uint32_t>(topology)));
    }
    Value index_at(Value position);
    Value start_of_run(Value position);

    ir::Builder& b;
};

Value Lister::index_at(Value position) {
    const Value size = constant(offsetof(PolygonList, index_size));
    const Value byte = b.iadd(constant(offsetof(PolygonList, first_byte)), b.imul(position, size));
    const Value word = b.intrinsic(Op::load_memory, {buffer(0), b.iand(byte, b.imm(~3u))}, kAccess, 1);
    const Value mask = b.ushr(b.imm(~0u), b.isub(b.imm(32), b.ishl(size, b.imm(3))));
    return b.bcsel(b.ine(size, b.imm(0)), b.iand(b.ushr(word, b.ishl(byte, b.imm(3))), mask), position);
}

// After the last restart, which may be at the position itself.
Value Lister::start_of_run(Value position) {
    const Value first = b.bcsel(b.ine(constant(offsetof(PolygonList, has_restart)), b.imm(0)),
                                b.iadd(position, b.imm(1)), b.imm(0));
    ir::Construct* loop = b.begin_loop({&first, 1});
    const Value start = loop->header[0], before = b.isub(start, b.imm(1));
    ir::Construct* test = b.begin_if(b.ior(
        b.ieq(start, b.imm(0)), b.ieq(index_at(before), constant(offsetof(PolygonList, restart_index)))));
    b.break_(loop, {&start, 1});
    b.end(test);
    b.continue_(loop, {&before, 1});
    b.end(loop);
    return loop->results[0];
}

void Lister::emit() {
    b.shader.info.workgroup_size = {kPolygonGroupSize, 1, 1};
    const Value group = meta::workgroup_index(b);
    const Value position =
        b.iadd(b.imul(group, b.imm(kPolygonGroupSize)),
               b.intrinsic(Op::load_system_value, {}, {.builtin = ir::Builtin::LocalInvocationIndex}, 1));
    const Value start = start_of_run(position), length = b.isub(b.iadd(position, b.imm(1)), start);
    const Value is_polygon = is(hal::Topology::Polygon), is_quad = is(hal::Topology::Quads);
    const Value is_last = b.ine(constant(offsetof(PolygonList, last_provokes)), b.imm(0));
    const Value ends_quad = b.iand(b.uge(length, b.imm(4)),
                                   b.ieq(b.iand(length, b.bcsel(is_quad, b.imm(3), b.imm(1))), b.imm(0)));
    const Value exists[] = {b.bcsel(is_polygon, b.uge(length, b.imm(3)), ends_quad),
                            b.iand(ends_quad, b.inot(is_polygon))};

    // How far back each corner is, so that the vertex which provokes is the first or the last of both
    // triangles. A polygon's is always its first.
    constexpr uint32_t kFirst = ~0u;
    constexpr uint32_t kBack[3][2][kListedIndices] = {{{kFirst, 1, 0}, {1, 0, kFirst}},
                                                      {{3, 2, 1, 3, 1, 0}, {3, 2, 0, 2, 1, 0}},
                                                      {{3, 2, 0, 3, 0, 1}, {3, 2, 0, 1, 3, 0}}};
    for (uint32_t corner = 0; corner < kListedIndices; ++corner) {
        const auto place = [&](size_t shape) {
            const auto back = [&](uint32_t steps) {
                return steps == kFirst ? start : b.isub(position, b.imm(steps));
            };
            return b.bcsel(is_last, back(kBack[shape][1][corner]), back(kBack[shape][0][corner]));
        };
        const Value index = index_at(b.bcsel(is_polygon, place(0), b.bcsel(is_quad, place(1), place(2))));
        const Value offset = b.iadd(b.imul(position, b.imm(4 * kListedIndices)), b.imm(4 * corner));
        b.intrinsic(Op::store_memory, {buffer(1), offset, b.bcsel(exists[corner / 3], index, b.imm(~0u))},
                    kAccess);
    }
}

} // namespace

Ref<hal::Program> create_polygon_program(hal::Device& device) {
    return meta::create_program(device,
                                {{ir::Stage::Compute, [](ir::Builder& builder) { Lister(builder).emit(); }}});
}

} // namespace tepui::freedreno
