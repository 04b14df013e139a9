#include "drivers/cpu/program/records.h"

#include "compiler/analysis/derefs.h"
#include "compiler/lower/io_slots.h"
#include "compiler/pass_table.h"
#include "compiler/pipeline.h"
#include "util/bits.h"

#include <algorithm>

namespace tepui::cpu {

using namespace ir;

namespace {

constexpr uint32_t kLocationBytes = sizeof(Float4);
constexpr uint32_t kBuiltinLocations = 2;

bool is_per_vertex(const Variable& variable) {
    return !variable.patch && variable.type->is_array();
}

uint32_t first_location(const Variable& variable) {
    return variable.builtin == Builtin::None ? variable.location : builtin_location(variable.builtin);
}

// Arrays of built-in scalars are packed; each element of another array starts a location.
uint32_t bytes_of(const Variable& variable, const Type* type) {
    return variable.builtin == Builtin::None ? type->location_count() * kLocationBytes
                                             : type->scalar_count() * kWordBytes;
}

uint32_t scalar_bytes(const Type* type) {
    return type->bit_size == 64 ? 2 * kWordBytes : kWordBytes;
}

void remove_unused(Shader& shader, Mode mode) {
    compiler::run_pass(shader, compiler::pass::remove_dead_code);
    compiler::remove_unused_variables(shader, mode);
}

class RecordAccess {
public:
    RecordAccess(Builder& builder, const Records& records, const Deref* deref)
        : b(builder), records_(records), variable_(*deref->root_variable()), type_(deref->type),
          is_output_(deref->mode == Mode::shader_out), offset_(offset_of(deref)) {
        const Immediates buffer{.set = kRecordSet,
                                .binding = is_output_ ? kOutputRecords : kInputRecords,
                                .count = 1,
                                .resource =
                                    is_output_ ? ResourceKind::StorageBuffer : ResourceKind::UniformBuffer};
        buffer_ = b.intrinsic(Op::resource, {b.imm(0)}, buffer, 1);
    }

    Value load() {
        uint32_t word = 0;
        return compiler::join_io_words(b, *type_, [&] {
            return b.intrinsic(Op::load_memory, {buffer_, word_offset(word++)}, memory(), 1);
        });
    }

    void store(Value value, unsigned write_mask) {
        const uint32_t words_per_component = scalar_bytes(type_) / kWordBytes;
        uint32_t word = 0;
        compiler::split_io_words(b, *type_, value, [&](Value bits) {
            if (write_mask >> word / words_per_component & 1)
                b.intrinsic(Op::store_memory, {buffer_, word_offset(word), bits}, memory());
            ++word;
        });
    }

private:
    Immediates memory() const {
        return {.align = kWordBytes, .mode = is_output_ ? Mode::mem_ssbo : Mode::mem_ubo};
    }
    Value word_offset(uint32_t word) { return b.iadd(offset_, b.imm(word * kWordBytes)); }

    Value offset_of(const Deref* deref) {
        const Deref* parent = deref->parent();
        if (!parent) {
            const bool per_vertex = !variable_.patch;
            const uint32_t slot =
                slot_of(per_vertex ? records_.vertex : records_.patch, first_location(variable_));
            return b.imm((per_vertex ? records_.patch_bytes() : 0) + slot * kLocationBytes +
                         variable_.component * kWordBytes);
        }
        const Value start = offset_of(parent);
        if (deref->op == Op::deref_member) {
            uint32_t before = 0;
            for (uint32_t member = 0; member < deref->index; ++member)
                before += bytes_of(variable_, parent->type->child(member));
            return b.iadd(start, b.imm(before));
        }
        Value index = deref->source(1);
        uint32_t step =
            parent->type->is_vector() ? scalar_bytes(deref->type) : bytes_of(variable_, deref->type);
        if (!parent->parent() && is_per_vertex(variable_)) {
            step = records_.vertex_bytes();
            if (b.shader.stage == Stage::Geometry)
                index = b.iadd(index,
                               b.intrinsic(Op::load_system_value, {}, {.builtin = Builtin::VertexIndex}, 1));
        }
        return b.iadd(start, b.imul(index, b.imm(step)));
    }

    Builder& b;
    const Records& records_;
    const Variable& variable_;
    const Type* type_;
    bool is_output_;
    Value offset_;
    Value buffer_ = nullptr;
};

} // namespace

void Records::add(Shader& shader, Mode mode) {
    compiler::run_pass(shader, compiler::pass::lower_copies);
    remove_unused(shader, mode);
    for (const auto& variable : shader.variables) {
        const bool is_builtin = variable->builtin != Builtin::None;
        if (variable->mode != mode || (!is_builtin && variable->location < 0))
            continue;
        const Type* type = is_per_vertex(*variable) ? variable->type->element : variable->type;
        const uint32_t first = first_location(*variable);
        const uint32_t limit = is_builtin ? first + kBuiltinLocations : kGenericLocations;
        const uint64_t end = uint64_t{first} + divide_up(bytes_of(*variable, type), kLocationBytes);
        RecordLayout& layout = variable->patch ? patch : vertex;
        for (uint32_t location = first; location < std::min<uint64_t>(end, limit); ++location) {
            const auto place = std::ranges::lower_bound(layout, location);
            if (place == layout.end() || *place != location)
                layout.insert(place, location);
        }
    }
}

void lower_to_records(Shader& shader, Mode mode, const Records& records) {
    rewrite_instrs(shader, [&](Builder& b, Instr* instr) {
        const Deref* deref = compiler::accessed_deref(instr);
        if (!deref || deref->mode != mode)
            return false;
        const Variable& variable = *deref->root_variable();
        const bool has_place = variable.builtin != Builtin::None || variable.location >= 0;
        RecordAccess access(build_before(b, instr), records, deref);
        if (instr->op == Op::load_deref) {
            replace(instr, has_place ? access.load() : b.zero(instr->components, instr->bit_size));
            return true;
        }
        if (has_place)
            access.store(instr->source(1), instr->as<Intrinsic>()->imm.write_mask);
        instr->remove();
        return true;
    });
    remove_unused(shader, mode);
}

void control_to_compute(Shader& shader) {
    compiler::run_pass(shader, compiler::pass::lower_system_values);
    for_each_instr(shader, [](Instr* instr) {
        if (instr->op != Op::load_system_value)
            return;
        Builtin& builtin = instr->as<Intrinsic>()->imm.builtin;
        if (builtin == Builtin::InvocationId)
            builtin = Builtin::LocalInvocationIndex;
        else if (builtin == Builtin::PrimitiveId)
            builtin = Builtin::WorkgroupId;
        else if (builtin == Builtin::PatchVertices)
            builtin = Builtin::WorkgroupCount;
    });
    remove_unused(shader, Mode::system_value);
    shader.stage = Stage::Compute;
    shader.info.workgroup_size = {std::clamp(shader.info.output_vertices, 1u, hal::kMaxPatchSize), 1, 1};
}

} // namespace tepui::cpu
