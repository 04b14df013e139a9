#include "compiler/ir/combine.h"
#include "compiler/ir/fields.h"
#include "compiler/ir/validate/rules.h"
#include "util/bits.h"

namespace tepui::ir::rules {

namespace {

constexpr Modes kWritableModes = {Mode::shader_out, Mode::shader_temp, Mode::function_temp,
                                  Mode::mem_ssbo,   Mode::mem_shared,  Mode::mem_global};
constexpr Modes kAtomicModes = {Mode::mem_ssbo, Mode::mem_shared, Mode::mem_global};

bool serves_booleans(Op op) {
    return op == Op::inot || op == Op::iand || op == Op::ior || op == Op::ixor || op == Op::ieq ||
           op == Op::ine;
}

bool is_word(const Instr* value) {
    return has_size(value, 1, 32);
}

bool lists(std::string_view words, std::string_view word) {
    while (!words.empty()) {
        const size_t end = std::min(words.find(' '), words.size());
        if (words.substr(0, end) == word)
            return true;
        words.remove_prefix(std::min(end + 1, words.size()));
    }
    return false;
}

void check_immediates(const Intrinsic& instr) {
    for (const Field& field : fields_of(instr.imm)) {
        const int64_t value = field.get(&instr.imm);
        if (value != field.initial() &&
            (!field.accepts(value) || !lists(info(instr.op).immediates, field.name)))
            throw Broken{"it cannot have this '" + std::string(field.name) + "'"};
    }
}

const Deref& deref_source(const Instr& instr, unsigned index) {
    require(index < instr.source_count && instr.source(index)->as<Deref>(), "a source must be a deref");
    return static_cast<const Deref&>(*instr.source(index));
}

void check_matches_vector(const Deref& deref, const Instr* value) {
    require(deref.type->is_vector(), "only a scalar or a vector can be accessed");
    require(has_size(value, deref.type->components, deref.type->bit_size),
            "the value's size differs from the deref's");
}

void check_atomic_operands(const Intrinsic& instr, unsigned first) {
    require(instr.source_count == first + 1 + (instr.imm.atomic == AtomicOp::CompareExchange),
            "the number of sources does not suit the atomic operation");
    require(instr.components == 1 && instr.bit_size >= 32, "an atomic value is a scalar of 32 or 64 bits");
    for (unsigned index = first; index < instr.source_count; ++index)
        require(same_size(instr.source(index), &instr), "an operand's size differs from the result's");
}

void check_interpolation(const Intrinsic& instr, const Deref& deref) {
    require(deref.mode == Mode::shader_in, "only an input can be interpolated");
    check_matches_vector(deref, &instr);
    require(instr.source_count == (instr.imm.at == InterpolateAt::Centroid ? 1 : 2),
            "wrong number of sources");
    if (instr.source_count == 2) {
        require(has_size(instr.source(1), instr.imm.at == InterpolateAt::Offset ? 2 : 1, 32),
                "the sample or offset has the wrong size");
    }
}

void check_deref_access(const Intrinsic& instr) {
    const Deref& deref = deref_source(instr, 0);
    switch (instr.op) {
    case Op::load_deref: return check_matches_vector(deref, &instr);
    case Op::store_deref:
        check_matches_vector(deref, instr.source(1));
        require(instr.imm.write_mask && instr.imm.write_mask <= low_bits(deref.type->components),
                "the write mask does not suit the vector");
        return require(kWritableModes.has(deref.mode), "the destination is read-only");
    case Op::copy_deref:
        require(deref.type->without_layout() == deref_source(instr, 1).type->without_layout(),
                "the types differ");
        return require(kWritableModes.has(deref.mode), "the destination is read-only");
    case Op::atomic_deref:
        check_atomic_operands(instr, 1);
        if (deref.type->kind == Type::Kind::AtomicCounter)
            return;
        check_matches_vector(deref, &instr);
        return require(kAtomicModes.has(deref.mode), "the memory has no atomic operations");
    case Op::array_length:
        // A whole variable's length may await linking.
        require(deref.type->is_array() &&
                    (deref.type->length ? !deref.parent() : deref.mode == Mode::mem_ssbo),
                "the deref is not a buffer's unsized array");
        return require(is_word(&instr), "the result is a 32-bit scalar");
    default: return check_interpolation(instr, deref);
    }
}

void check_memory_access(const Intrinsic& instr) {
    const Mode mode = instr.imm.mode;
    require(instr.source_count >= 2 && is_word(instr.source(1)), "the offset is a 32-bit scalar");
    require(mode == Mode::function_temp || mode >= Mode::mem_ubo, "the mode is not memory");
    require(has_size(instr.source(0), 1, mode == Mode::mem_global ? 64 : 32), "the base has the wrong size");
    if (mode == Mode::mem_ubo || mode == Mode::mem_ssbo)
        require(instr.source(0)->op == Op::resource, "a buffer's base is a resource");
    require((instr.op == Op::store_memory ? instr.source(2) : &instr)->bit_size != 1,
            "memory holds no booleans");
    if (instr.op == Op::store_memory)
        require(kWritableModes.has(mode), "the destination is read-only");
    if (instr.op == Op::atomic_memory) {
        check_atomic_operands(instr, 2);
        require(kAtomicModes.has(mode), "the memory has no atomic operations");
    }
}

void check_subgroup_op(const Intrinsic& instr) {
    if (instr.op == Op::ballot)
        return require(has_size(instr.source(0), 1, 1) && has_size(&instr, 1, 64),
                       "it takes one boolean and gives 64 bits");
    const bool is_read = instr.op == Op::read_invocation;
    const ValueKind kind = is_read ? ValueKind::Uint : info(combining_op(instr.imm.reduce)).source_kind;
    require(instr.components == 1 && same_size(&instr, instr.source(0)) && is_size_of(kind, instr.bit_size),
            "the source and the result are not one number of one size");
    require(!is_read || is_word(instr.source(1)), "the invocation is a 32-bit scalar");
    require(!instr.imm.count || std::has_single_bit(instr.imm.count), "the cluster is not a power of two");
}

bool suits_stage(Op op, Stage stage) {
    switch (op) {
    case Op::ddx:
    case Op::ddy: return stage == Stage::Fragment || stage == Stage::Compute;
    case Op::terminate:
    case Op::demote:
    case Op::interpolate_deref: return stage == Stage::Fragment;
    case Op::emit_vertex:
    case Op::end_primitive: return stage == Stage::Geometry;
    default: return true;
    }
}

} // namespace

bool is_size_of(ValueKind kind, unsigned bit_size) {
    if (bit_size == 1)
        return kind == ValueKind::Bool || kind == ValueKind::Any;
    const unsigned smallest = kind == ValueKind::Float ? 16 : 8;
    return kind != ValueKind::Bool && std::has_single_bit(bit_size) && bit_size >= smallest && bit_size <= 64;
}

void check_alu(const Instr& instr) {
    const OpInfo& op = info(instr.op);
    const bool is_shift = instr.op == Op::ishl || instr.op == Op::ishr || instr.op == Op::ushr;
    const unsigned first = instr.source(0)->bit_size;
    const unsigned last = instr.source(instr.source_count - 1)->bit_size;
    for (unsigned index = 0; index < instr.source_count; ++index) {
        const Instr* source = instr.source(index);
        unsigned expected = is_shift && index == 1 ? 32 : first;
        if (instr.op == Op::bcsel)
            expected = index == 0 ? 1 : last;
        require(source->components == instr.components, "a source and the result differ in components");
        require(source->bit_size == expected, "a source has the wrong bit size");
    }
    require(instr.bit_size == result_bit_size(instr.op, first, last, instr.bit_size),
            "the result has the wrong bit size");
    if (first == 1 && serves_booleans(instr.op))
        return;
    require(is_size_of(op.source_kind, first), "the opcode does not take sources of this bit size");
    require(is_size_of(op.result_kind, instr.bit_size), "the opcode does not give results of this bit size");
}

void check_intrinsic(const Intrinsic& instr, Stage stage) {
    check_immediates(instr);
    require(suits_stage(instr.op, stage), "this stage does not have the operation");
    if (is_subgroup_op(instr.op))
        return check_subgroup_op(instr);
    switch (instr.op) {
    case Op::load_deref:
    case Op::store_deref:
    case Op::copy_deref:
    case Op::atomic_deref:
    case Op::array_length:
    case Op::interpolate_deref: return check_deref_access(instr);
    case Op::load_memory:
    case Op::store_memory:
    case Op::atomic_memory: return check_memory_access(instr);
    case Op::load_input:
    case Op::store_output: {
        const Instr* value = instr.op == Op::load_input ? &instr : instr.source(0);
        return require(instr.imm.component + value->components <= kMaxComponents,
                       "the value overflows its location");
    }
    case Op::load_system_value: return require(instr.imm.builtin != Builtin::None, "it names no built-in");
    case Op::resource:
        return require(is_word(&instr) && is_word(instr.source(0)),
                       "the index and the result are 32-bit scalars");
    case Op::sample_position:
        return require(is_word(instr.source(0)) && has_size(&instr, 2, 32),
                       "it takes an index and gives two floats");
    case Op::clock: return require(has_size(&instr, 1, 64), "the result is a 64-bit scalar");
    case Op::buffer_size:
        return require(is_word(&instr) && instr.source(0)->op == Op::resource,
                       "it takes a resource and gives a 32-bit scalar");
    case Op::ddx:
    case Op::ddy:
        return require(same_size(&instr, instr.source(0)) && is_size_of(ValueKind::Float, instr.bit_size),
                       "the source and the result are floats of one size");
    case Op::terminate:
    case Op::demote: return require(has_size(instr.source(0), 1, 1), "the condition is one boolean");
    default: return;
    }
}

} // namespace tepui::ir::rules
