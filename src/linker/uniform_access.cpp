#include "linker/uniform_access.h"

#include "compiler/glsl/sema/types.h"

#include <algorithm>

namespace tepui::linker {

namespace {

using ir::Mode;

uint32_t path_step(const ir::Deref& deref) {
    if (deref.op == ir::Op::deref_member)
        return deref.index;
    const std::optional<uint64_t> index = ir::constant_bits(deref.source(1));
    return index && *index < deref.parent()->type->length ? *index : kAnyElement;
}

void add_access(SharedVariable& shared, UniformAccess access) {
    for (ir::Deref* step = access.user->source(access.source)->as<ir::Deref>(); step; step = step->parent())
        access.chain.push_back(step);
    std::ranges::reverse(access.chain);
    Use use = {.stage = access.stage->shader->stage};
    // An application that chooses a uniform's locations expects every one of them to be active.
    if (shared.variable->location < 0 || shared.variable->type->contains_opaque()) {
        for (const ir::Deref* step : std::span(access.chain).subspan(1))
            use.path.push_back(path_step(*step));
    }
    shared.uses.insert(std::move(use));
    shared.accesses.push_back(std::move(access));
}

// `indices` says which of `shared` each variable of the stage is.
void find_accesses(const Stage& stage, const std::unordered_map<const ir::Variable*, size_t>& indices,
                   std::span<SharedVariable> shared) {
    ir::for_each_instr(stage.shader->entry->body, [&](ir::Instr* instr) {
        for (unsigned source = 0; !instr->as<ir::Deref>() && source < instr->source_count; ++source) {
            const ir::Deref* deref = instr->source(source)->as<ir::Deref>();
            if (const auto found = deref ? indices.find(deref->root_variable()) : indices.end();
                found != indices.end())
                add_access(shared[found->second], {&stage, instr, source});
        }
    });
}

class UniformLowering {
public:
    explicit UniformLowering(Stage& stage)
        : stage_(stage), shader_(*stage.shader), builder_(shader_, *shader_.entry) {}

    void run(std::span<const SharedVariable> variables) {
        std::vector<ir::Member> members;
        for (const SharedVariable& shared : variables) {
            if (shared.laid_out && is_used(shared))
                members.push_back({shared.variable->name, shared.laid_out, shared.variable->precision,
                                   static_cast<int32_t>(shared.first_word * kWordBytes)});
        }
        if (!members.empty()) {
            block_ = shader_.add_variable(Mode::mem_push_const,
                                          ir::struct_type("DefaultBlock", std::move(members)), "uniforms");
        }
        uint32_t member = 0;
        for (const SharedVariable& shared : variables) {
            if (shared.variable->mode == Mode::uniform)
                redirect(shared, member);
            member += shared.laid_out && is_used(shared);
        }
    }

private:
    bool is_used(const SharedVariable& shared) const {
        return std::ranges::count(shared.accesses, &stage_, &UniformAccess::stage);
    }

    void redirect(const SharedVariable& shared, uint32_t member) {
        for (const UniformAccess& access : shared.accesses) {
            if (access.stage != &stage_)
                continue;
            builder_.move_before(access.user);
            access.user->set_source(access.source, shared.is_counter()         ? counter_deref(shared, access)
                                                   : access.type().is_opaque() ? slot_deref(shared, access)
                                                                               : block_deref(member, access));
        }
    }

    ir::Deref* block_deref(uint32_t member, const UniformAccess& access) {
        ir::Deref* deref = builder_.deref_member(builder_.deref(block_), member);
        for (const ir::Deref* step : std::span(access.chain).subspan(1)) {
            deref = step->op == ir::Op::deref_member ? builder_.deref_member(deref, step->index)
                                                     : builder_.deref_array(deref, step->source(1));
        }
        return deref;
    }

    // Null if there is no array on the way.
    ir::Value flat_index(const UniformAccess& access) {
        ir::Value index = nullptr;
        for (const ir::Deref* step : access.chain) {
            if (step->op != ir::Op::deref_array)
                continue;
            const ir::Value length = builder_.imm(step->parent()->type->length);
            index = index ? builder_.iadd(builder_.imul(index, length), step->source(1)) : step->source(1);
        }
        return index;
    }

    ir::Deref* slot_variable(const UniformAccess& access, ir::ResourceKind kind, uint32_t slot, Mode mode,
                             const ir::Type* type) {
        ir::Variable*& variable = slot_variables_[{kind, slot}];
        if (!variable) {
            const ir::Variable& original = *access.chain.front()->variable;
            variable = shader_.add_variable(mode, type, original.name);
            variable->precision = original.precision;
            variable->access = original.access;
            variable->set = ir::kSlotSet;
            variable->binding = slot;
        }
        return builder_.deref(variable);
    }

    ir::Deref* slot_deref(const SharedVariable& shared, const UniformAccess& access) {
        const ir::Value index = flat_index(access);
        const SlotGroup group = slot_group(access);
        ir::Deref* deref =
            slot_variable(access, slot_kind(access.type()), shared.first_slots.at(group.members),
                          Mode::uniform, index ? ir::array_type(&access.type(), group.size) : &access.type());
        return index ? builder_.deref_array(deref, index) : deref;
    }

    // The counters of a binding point are a storage buffer of words.
    ir::Deref* counter_deref(const SharedVariable& shared, const UniformAccess& access) {
        const ir::Type* words = ir::array_type(glsl::uint_type(), 0, kWordBytes);
        ir::Deref* buffer =
            slot_variable(access, ir::ResourceKind::StorageBuffer, shared.first_slots.at({}), Mode::mem_ssbo,
                          ir::struct_type("Counters", {{.name = "words", .type = words, .offset = 0}}));
        const ir::Value first = builder_.imm(shared.layout.counter_offset / kWordBytes);
        const ir::Value index = flat_index(access);
        return builder_.deref_array(builder_.deref_member(buffer, 0),
                                    index ? builder_.iadd(first, index) : first);
    }

    const Stage& stage_;
    ir::Shader& shader_;
    ir::Builder builder_;
    ir::Variable* block_ = nullptr;
    std::map<std::pair<ir::ResourceKind, uint32_t>, ir::Variable*> slot_variables_;
};

void remove(ir::Shader& shader, const std::unordered_set<const ir::Variable*>& variables) {
    ir::for_each_instr(shader.entry->body, [&](ir::Instr* instr) {
        if (const ir::Deref* deref = instr->as<ir::Deref>();
            deref && variables.contains(deref->root_variable()))
            instr->remove();
    });
    std::erase_if(shader.variables, [&](const auto& variable) { return variables.contains(variable.get()); });
}

} // namespace

Part SharedVariable::whole() const {
    Part part = {.name = variable->name, .type = laid_out ? laid_out : variable->type};
    for (const Use& use : uses)
        part.uses.push_back(&use);
    return part;
}

SlotGroup slot_group(const UniformAccess& access) {
    SlotGroup group;
    for (const ir::Deref* step : access.chain) {
        if (step->op == ir::Op::deref_member)
            group.members.push_back(step->index);
        else if (step->op == ir::Op::deref_array)
            group.size *= step->parent()->type->length;
    }
    return group;
}

std::vector<SharedVariable> find_shared_variables(const Stages& stages) {
    constexpr ir::Modes kModes = {Mode::uniform, Mode::mem_ubo, Mode::mem_ssbo};
    std::vector<SharedVariable> shared;
    std::map<std::pair<Mode, std::string_view>, size_t> by_name;
    for (const Stage& stage : stages) {
        std::unordered_map<const ir::Variable*, size_t> indices;
        for (const auto& variable : stage.shader->variables) {
            if (!kModes.has(variable->mode) || variable->set == ir::kSlotSet)
                continue;
            const auto [entry, is_first] =
                by_name.try_emplace({variable->mode, variable->name}, shared.size());
            if (is_first)
                shared.push_back({.variable = variable.get(),
                                  .block = stage.find_block(variable->mode, variable->name),
                                  .layout = stage.layout_of(*variable)});
            indices[variable.get()] = entry->second;
            SharedVariable& current = shared[entry->second];
            current.declarations.push_back(variable.get());
            current.declaring_stages.set(stage.shader->stage);
            // Applications expect to find a uniform that has an initialiser, even if nothing reads it.
            if (!variable->initializer.empty())
                current.uses.insert({{}, stage.shader->stage});
        }
        if (!indices.empty())
            find_accesses(stage, indices, shared);
    }
    return shared;
}

void lower_shared_variables(Stages& stages, std::span<const SharedVariable> variables) {
    std::unordered_set<const ir::Variable*> replaced;
    for (const SharedVariable& shared : variables) {
        for (ir::Variable* declaration : shared.declarations) {
            if (declaration->mode == Mode::uniform || shared.accesses.empty()) {
                replaced.insert(declaration);
                continue;
            }
            declaration->set = ir::kSlotSet;
            declaration->binding = shared.first_slots.at({});
        }
    }
    if (replaced.empty())
        return;
    for (Stage& stage : stages)
        UniformLowering(stage).run(variables);
    for (Stage& stage : stages)
        remove(*stage.shader, replaced);
}

} // namespace tepui::linker
