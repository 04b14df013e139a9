// Variables, and their members, elements and components.
#include "compiler/glsl/builtins/variables.h"
#include "compiler/glsl/input_limits.h"
#include "compiler/glsl/sema/expressions.h"

#include <algorithm>
#include <cinttypes>

namespace tepui::glsl {
namespace {

Operand swizzle(Context& c, const Operand& base, Lanes lanes) {
    const Type* type = ir::vector_type(base.type->scalar, lanes.count, base.type->bit_size);
    if (!base.place)
        return make_result(c, type, c.b().swizzle(load(c, base), lanes.span()), base);
    Operand result = base;
    result.type = type;
    result.lanes = lanes;
    if (!base.lanes.count)
        return result;
    for (uint8_t index = 0; index < lanes.count; ++index)
        result.lanes.picks[index] = base.lanes.picks[lanes.picks[index]];
    // A part of a swizzle that repeats a component is no l-value either.
    return base.lanes.has_repeats() ? capture(c, result) : result;
}

Lanes read_lanes(const Context& c, const Type* type, const Name& name) {
    if (name.text.size() > ir::kMaxComponents)
        c.fail("the swizzle '%s' has more than four components", name.c_str());
    for (std::string_view set : {"xyzw", "rgba", "stpq"}) {
        if (name.text.find_first_not_of(set) != std::string_view::npos)
            continue;
        Lanes lanes;
        for (char letter : name.text) {
            if (set.find(letter) >= type->components)
                c.fail("%s has no component '%c'", type_name(type).c_str(), letter);
            lanes.picks[lanes.count++] = static_cast<uint8_t>(set.find(letter));
        }
        return lanes;
    }
    c.fail("'%s' is not a swizzle: its letters must come from one of xyzw, rgba and stpq", name.c_str());
}

size_t scalars_before(const Type* type, uint32_t index) {
    if (!type->is_struct())
        return size_t{index} * type->element->scalar_count();
    size_t count = 0;
    for (uint32_t member = 0; member < index; ++member)
        count += type->members[member].type->scalar_count();
    return count;
}

bool is_sized_at_run_time(const Operand& array) {
    return is_unsized(array.type) && array.symbol->ends_buffer();
}

Operand constant_subscript(Context& c, const Operand& base, int64_t index) {
    const bool grows = is_unsized(base.type) && !is_sized_at_run_time(base);
    uint32_t length = base.type->length ? base.type->length : kMaxArrayLength;
    if (grows && base.symbol->max_length)
        length = base.symbol->max_length;
    if (index < 0 || index >= length)
        c.fail("the index %" PRId64 " is outside 0 to %u, the range of %s", index, length - 1,
               type_name(base.type).c_str());
    if (grows)
        base.symbol->used_length = std::max<uint32_t>(base.symbol->used_length, index + 1);
    return child(c, base, static_cast<uint32_t>(index));
}

void check_variable_subscript(const Context& c, const Operand& array) {
    const bool is_output = array.symbol && array.symbol->storage == Storage::Out;
    if (is_unsized(array.type) && !is_sized_at_run_time(array) && !(is_output && array.symbol->is_per_vertex))
        c.fail("an array without a size can only be indexed by a constant expression");
    if (array.is_block() && array.symbol->storage == Storage::Uniform)
        c.require(kGpuShader5, "indexing an array of uniform blocks by a variable");
    if (array.is_block() && array.symbol->storage == Storage::Buffer)
        c.require({400, 0, {ARB_gpu_shader5}}, "indexing an array of buffer blocks by a variable");
    // GLSL 1.20 and ES 1.00 allow the indices of loops, which are not known here.
    const Type::Kind kind = array.type->without_arrays()->kind;
    if (kind == Type::Kind::SampledTexture && c.has(kGlsl130))
        c.require(kGpuShader5, "indexing an array of samplers by a variable");
    if (kind == Type::Kind::Image && c.language.es)
        c.require({0, 320}, "indexing an array of images by a variable");
    if (is_output && c.is_stage(kFragment) && c.has({0, 300}) && !array.symbol->name->is_builtin())
        c.fail("an array of fragment outputs can only be indexed by a constant expression");
}

Operand block_element(Context& c, Operand block, ir::Value index) {
    const std::span<ir::Value> indices = c.arena.make_array<ir::Value>(block.block_indices.size() + 1);
    *std::copy(block.block_indices.begin(), block.block_indices.end(), indices.begin()) = index;
    block.block_indices = indices;
    block.type = block.type->element;
    return block;
}

Operand block_member(Context& c, const Operand& block, uint32_t index) {
    Symbol& member = *block.symbol->members[index];
    member.is_used = true;
    Operand result{
        .type = member.type, .precision = member.precision, .symbol = &member, .access = member.access};
    if (block.place) {
        result.place = c.b().deref_member(block.place, index);
        return result;
    }
    if (!member.variable)
        create_builtin_variable(c, member);
    member.variable->static_use = true;
    result.place = c.b().deref(member.variable);
    for (ir::Value element : block.block_indices)
        result.place = c.b().deref_array(result.place, element);
    return result;
}

Operand variable_subscript(Context& c, const Operand& base, ir::Value index) {
    if (base.is_block() && !base.place)
        return block_element(c, base, index);
    ir::Builder& b = c.b();
    const Type* type = base.type->element;
    if (base.type->is_vector() && (!base.place || base.lanes.has_repeats()))
        return make_result(c, type, ir::library::extract(b, load(c, base), index), {base.precision, false});
    if (base.lanes.count) {
        std::array<uint64_t, ir::kMaxComponents> lanes{};
        std::copy_n(base.lanes.picks.begin(), base.lanes.count, lanes.begin());
        index = ir::library::extract(b, b.constant({lanes.data(), base.lanes.count}, 32), index);
    }
    return {.type = type,
            .precision = base.precision,
            .place = b.deref_array(base.place ? base.place : address(c, base), index),
            .symbol = base.symbol,
            .access = base.access};
}

} // namespace

Symbol* find_symbol(Context& c, Name& name) {
    return name.symbol || !name.is_builtin() ? name.symbol : declare_builtin(c, name);
}

Operand place_of(Context& c, Symbol& symbol) {
    symbol.is_used = true;
    if (symbol.instance)
        return block_member(c, place_of(c, *symbol.instance), symbol.member_index);
    Operand result{
        .type = symbol.type, .precision = symbol.precision, .symbol = &symbol, .access = symbol.access};
    if (symbol.variable) {
        symbol.variable->static_use = true;
        result.place = c.b().deref(symbol.variable);
    } else if (symbol.members.empty()) {
        result.place = c.b().deref_param(symbol.parameter);
    }
    return result;
}

Operand variable(Context& c, Name& name) {
    Symbol* symbol = find_symbol(c, name);
    while (symbol && symbol->kind == Symbol::Kind::Function && c.language.version == 110)
        symbol = symbol->hidden;
    if (!symbol && name.is_builtin())
        explain_missing_builtin(c, name);
    if (!symbol)
        c.fail("'%s' is not declared", name.c_str());
    if (symbol->kind != Symbol::Kind::Variable)
        c.fail("'%s' is not a variable", name.c_str());
    if (symbol->constant)
        return {.type = symbol->type, .precision = symbol->precision, .constant = symbol->constant};
    return name.is_builtin() ? builtin_operand(c, *symbol) : place_of(c, *symbol);
}

Operand child(Context& c, const Operand& base, uint32_t index) {
    if (base.type->is_vector())
        return swizzle(c, base, {{static_cast<uint8_t>(index)}, 1});
    if (base.is_block() && base.type->is_struct())
        return block_member(c, base, index);
    if (base.is_block() && !base.place)
        return block_element(c, base, c.b().imm(index));
    Operand result = base;
    result.type = base.type->child(index);
    if (base.type->is_struct())
        result.precision = base.type->members[index].precision;
    if (base.constant)
        result.constant += scalars_before(base.type, index);
    else if (base.place)
        result.place = c.b().deref_child(base.place, index);
    else
        result.value = one_column(base.value.columns[index]);
    return result;
}

Operand subscript(Context& c, const Operand& base, const Operand& index) {
    if (!base.type->is_array() && (!is_basic(base.type) || base.type->is_scalar()))
        c.fail("%s cannot be indexed", type_name(base.type).c_str());
    if (index.type != int_type() && index.type != uint_type())
        c.fail("an index must be an integer, not %s", type_name(index.type).c_str());
    if (index.constant)
        return constant_subscript(c, base, constant_integer(c, index, "an index"));
    if (base.type->is_array())
        check_variable_subscript(c, base);
    return variable_subscript(c, base, load(c, index));
}

Operand field(Context& c, const Operand& base, const Name& name) {
    if (base.type->is_scalar())
        c.require(kPack420, "a swizzle of a scalar");
    if (base.type->is_vector())
        return swizzle(c, base, read_lanes(c, base.type, name));
    for (uint32_t index = 0; index < base.type->members.size(); ++index) {
        if (base.type->members[index].name == name.text)
            return child(c, base, index);
    }
    c.fail("%s has no member '%s'", type_name(base.type).c_str(), name.c_str());
}

Operand length_method(Context& c, const Operand& base) {
    c.require(kGlsl120, "length()");
    if (is_basic(base.type) && !base.type->is_scalar())
        c.require(kFreeQualifierOrder, "length() of a vector or matrix");
    else if (!base.type->is_array())
        c.fail("%s has no length()", type_name(base.type).c_str());
    if (base.type->length)
        return make_scalar_constant(c, int_type(), base.type->length);
    if (!is_sized_at_run_time(base) &&
        (!base.place || base.symbol->is_per_vertex || !c.has({430, 0, {ARB_shader_storage_buffer_object}})))
        c.fail("an array without a size has no length()");
    const ir::Value length = c.b().intrinsic(ir::Op::array_length, {base.place}, {}, 1);
    return make_result(c, int_type(), length, {});
}

} // namespace tepui::glsl
