#include "compiler/ir/rewrite.h"
#include "compiler/lower/passes.h"

namespace tepui::compiler {

using namespace ir;

namespace {

std::optional<unsigned> indexed_source(const Instr* instr) {
    for (unsigned index = 0; index < instr->source_count; ++index) {
        const Value source = instr->source(index);
        if (source->op == Op::resource && source->as<Intrinsic>()->imm.count &&
            !constant_bits(source->source(0)))
            return index;
    }
    return std::nullopt;
}

Value build_access(Builder& b, const Instr* access, std::span<Value> sources);

// Searches the elements from `first` to before `end`. An index beyond them takes the last.
Value search(Builder& b, const Instr* access, std::span<Value> sources, unsigned which, uint32_t first,
             uint32_t end) {
    const Value resource = sources[which];
    if (end - first == 1) {
        sources[which] = b.intrinsic(Op::resource, {b.imm(first)}, resource->as<Intrinsic>()->imm, 1);
        const Value result = build_access(b, access, sources);
        sources[which] = resource;
        return result;
    }
    const uint32_t middle = (first + end) / 2;
    Construct* choice = b.begin_if(b.ult(resource->source(0), b.imm(middle)));
    const auto yield = [&](Value result) { b.break_(choice, std::span(&result, access->components != 0)); };
    yield(search(b, access, sources, which, first, middle));
    b.begin_else(choice);
    yield(search(b, access, sources, which, middle, end));
    b.end(choice);
    return access->components ? choice->results[0] : nullptr;
}

Value build_access(Builder& b, const Instr* access, std::span<Value> sources) {
    Instr* copy = b.create(access->op, sources, access->components, access->bit_size);
    if (const std::optional<unsigned> which = indexed_source(copy)) {
        for (unsigned index = 0; index < copy->source_count; ++index)
            copy->sources[index].detach();
        return search(b, access, sources, *which, 0, sources[*which]->as<Intrinsic>()->imm.count);
    }
    if (const ImageOp* image = access->as<ImageOp>()) {
        copy->as<ImageOp>()->image = image->image;
        copy->as<ImageOp>()->present = image->present;
    } else {
        copy->as<Intrinsic>()->imm = access->as<Intrinsic>()->imm;
    }
    b.insert(copy);
    return copy;
}

} // namespace

bool lower_resource_indices(Shader& shader) {
    return rewrite_instrs(shader, [](Builder& b, Instr* instr) {
        if ((!instr->as<ImageOp>() && !instr->as<Intrinsic>()) || !indexed_source(instr))
            return false;
        std::vector<Value> sources;
        for (unsigned index = 0; index < instr->source_count; ++index)
            sources.push_back(instr->source(index));
        if (const Value result = build_access(build_before(b, instr), instr, sources))
            instr->replace_uses(result);
        instr->remove();
        return true;
    });
}

} // namespace tepui::compiler
