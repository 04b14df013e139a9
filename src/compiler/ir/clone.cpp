#include "compiler/ir/clone.h"

#include <algorithm>

namespace tepui::ir {

namespace {

template <typename T>
T* counterpart(const std::unordered_map<const T*, T*>& map, T* original) {
    const auto found = map.find(original);
    return found == map.end() ? original : found->second;
}

void copy_flags(Instr& copy, const Instr& original) {
    copy.exact = original.exact;
    copy.relaxed = original.relaxed;
}

void fill_deref(Deref& copy, const Deref& original, const CloneMap& map) {
    copy.index = original.index;
    copy.type = original.type;
    copy.mode = original.mode;
    if (original.op == Op::deref_var) {
        copy.variable = counterpart(map.variables, original.variable);
        copy.type = copy.variable->type;
        copy.mode = copy.variable->mode;
    } else if (const Deref* parent = copy.parent()) {
        copy.type = parent->type->child(copy.index);
        copy.mode = parent->mode;
    }
}

void fill_construct(Builder& builder, Construct& copy, const Construct& original, CloneMap& map) {
    for (const auto& phis : {original.header, original.results}) {
        for (const Phi* phi : phis) {
            Phi* twin = phi->in_header ? builder.add_header_phi(&copy, phi->components, phi->bit_size)
                                       : builder.add_result(&copy, phi->components, phi->bit_size);
            copy_flags(*twin, *phi);
            map.set(phi, twin);
        }
    }
    Builder inner = builder;
    for (size_t index = 0; index < original.regions().size(); ++index) {
        inner.move_to_start(copy.regions()[index]);
        for (const Instr* instr : original.regions()[index])
            clone(inner, *instr, map);
    }
}

void fill(Builder& builder, Instr& copy, const Instr& original, CloneMap& map) {
    switch (info(original.op).instr_class) {
    case InstrClass::Instr:
    case InstrClass::Phi: break;
    case InstrClass::Constant:
        static_cast<Constant&>(copy).bits = static_cast<const Constant&>(original).bits;
        break;
    case InstrClass::Swizzle:
        static_cast<Swizzle&>(copy).lanes = static_cast<const Swizzle&>(original).lanes;
        break;
    case InstrClass::Intrinsic:
        static_cast<Intrinsic&>(copy).imm = static_cast<const Intrinsic&>(original).imm;
        break;
    case InstrClass::ImageOp:
        static_cast<ImageOp&>(copy).image = static_cast<const ImageOp&>(original).image;
        static_cast<ImageOp&>(copy).present = static_cast<const ImageOp&>(original).present;
        break;
    case InstrClass::Call:
        static_cast<Call&>(copy).callee =
            counterpart(map.functions, static_cast<const Call&>(original).callee);
        break;
    case InstrClass::Jump:
        if (Construct* target = static_cast<const Jump&>(original).target; target && copy.region)
            static_cast<Jump&>(copy).set_target(static_cast<Construct*>(map.get(target)));
        break;
    case InstrClass::Deref:
        fill_deref(static_cast<Deref&>(copy), static_cast<const Deref&>(original), map);
        break;
    case InstrClass::Construct:
        fill_construct(builder, static_cast<Construct&>(copy), static_cast<const Construct&>(original), map);
        break;
    }
}

void clone_variables(std::vector<std::unique_ptr<Variable>>& copies,
                     const std::vector<std::unique_ptr<Variable>>& originals, CloneMap& map) {
    for (const auto& original : originals) {
        copies.push_back(std::make_unique<Variable>(*original));
        map.variables[original.get()] = copies.back().get();
    }
}

} // namespace

Value CloneMap::get(Value original) const {
    return original->id < values.size() && values[original->id] ? values[original->id] : original;
}

void CloneMap::set(const Instr* original, Value copy) {
    if (original->id >= values.size())
        values.resize(std::max<size_t>(original->id + 1, 2 * values.size()));
    values[original->id] = copy;
}

Instr* clone(Builder& builder, const Instr& original, CloneMap& map) {
    assert(original.op != Op::phi);
    if (original.op == Op::deref_param && !map.arguments.empty()) {
        const Value argument = map.arguments[static_cast<const Deref&>(original).index];
        map.set(&original, argument);
        return argument;
    }
    Instr* copy = builder.create(original.op, {}, original.components, original.bit_size);
    for (unsigned index = 0; index < original.source_count; ++index)
        copy->append_source(builder.shader.arena, map.get(original.source(index)));
    copy_flags(*copy, original);
    builder.insert(copy);
    map.set(&original, copy);
    fill(builder, *copy, original, map);
    return copy;
}

void clone_body(Shader& shader, Function& copy, const Function& original, CloneMap& map) {
    clone_variables(copy.locals, original.locals, map);
    Builder builder(shader, copy);
    for (const Instr* instr : original.body)
        clone(builder, *instr, map);
}

std::unique_ptr<Shader> clone(const Shader& original) {
    auto copy = std::make_unique<Shader>(original.stage);
    copy->info = original.info;
    copy->constant_data = original.constant_data;
    copy->captures = original.captures;
    CloneMap map;
    map.values.resize(original.value_count);
    clone_variables(copy->variables, original.variables, map);
    for (const auto& function : original.functions) {
        Function* twin = copy->add_function(function->name);
        twin->parameters = function->parameters;
        map.functions[function.get()] = twin;
    }
    for (size_t index = 0; index < original.functions.size(); ++index)
        clone_body(*copy, *copy->functions[index], *original.functions[index], map);
    copy->entry = counterpart(map.functions, original.entry);
    return copy;
}

} // namespace tepui::ir
