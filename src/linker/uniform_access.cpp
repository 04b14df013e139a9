#include "linker/uniform_access.h"

#include "compiler/ir/builder.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

namespace tepui::linker {

namespace {

constexpr uint32_t kWordBytes = 4;

uint32_t path_step(const ir::Deref& deref) {
    if (deref.op == ir::Op::deref_member)
        return deref.index;
    const std::optional<uint64_t> index = ir::constant_bits(deref.source(1));
    return index && *index < deref.parent()->type->length ? *index : kAnyElement;
}

UniformAccess describe_access(ir::Instr* user, unsigned source) {
    UniformAccess access = {.user = user, .source = source};
    for (ir::Deref* step = user->source(source)->as<ir::Deref>(); step; step = step->parent())
        access.chain.push_back(step);
    std::ranges::reverse(access.chain);
    for (const ir::Deref* step : std::span(access.chain).subspan(1))
        access.path.push_back(path_step(*step));
    return access;
}

// The type with the default block's offsets and strides, and without the members that hold only samplers.
const ir::Type* laid_out(const ir::Type* type) {
    if (type->is_matrix())
        return ir::matrix_type(type->element, type->length, type->components * kWordBytes);
    if (type->is_array())
        return ir::array_type(laid_out(type->element), type->length, word_count(*type->element) * kWordBytes);
    if (!type->is_struct())
        return type;
    std::vector<ir::Member> members;
    int32_t offset = 0;
    for (const ir::Member& member : type->members) {
        if (const uint32_t words = word_count(*member.type)) {
            members.push_back({member.name, laid_out(member.type), member.precision, offset});
            offset += words * kWordBytes;
        }
    }
    return ir::struct_type(type->name, std::move(members));
}

uint32_t laid_out_member(const ir::Type& type, uint32_t index) {
    if (!type.contains_opaque())
        return index;
    return std::ranges::count_if(std::span(type.members).first(index),
                                 [](const ir::Member& member) { return word_count(*member.type) != 0; });
}

class UniformLowering {
public:
    UniformLowering(ir::Shader& shader, const StorageByName& storage)
        : shader_(shader), storage_(storage), builder_(shader, *shader.entry) {}

    void run(std::span<const UniformAccess> accesses) {
        std::unordered_set<const ir::Variable*> originals;
        std::vector<ir::Member> members;
        for (const auto& variable : shader_.variables) {
            if (variable->mode != ir::Mode::uniform)
                continue;
            originals.insert(variable.get());
            const auto stored = storage_.find(variable->name);
            if (stored == storage_.end() || word_count(*variable->type) == 0)
                continue;
            member_of_[variable.get()] = members.size();
            members.push_back({variable->name, laid_out(variable->type), variable->precision,
                               static_cast<int32_t>(stored->second.first_word * kWordBytes)});
        }
        if (!members.empty()) {
            block_ = shader_.add_variable(ir::Mode::mem_push_const,
                                          ir::struct_type("DefaultBlock", std::move(members)), "uniforms");
        }
        for (const UniformAccess& access : accesses) {
            builder_.move_before(access.user);
            const bool is_sampler = access.chain.back()->type->is_opaque();
            access.user->set_source(access.source, is_sampler ? sampler_deref(access) : block_deref(access));
        }
        remove(originals);
    }

private:
    ir::Deref* block_deref(const UniformAccess& access) {
        ir::Deref* deref = builder_.deref_member(builder_.deref(block_), member_of_[&access.variable()]);
        for (const ir::Deref* step : std::span(access.chain).subspan(1)) {
            deref = step->op == ir::Op::deref_member
                        ? builder_.deref_member(deref, laid_out_member(*step->parent()->type, step->index))
                        : builder_.deref_array(deref, step->source(1));
        }
        return deref;
    }

    ir::Deref* sampler_deref(const UniformAccess& access) {
        ir::Value index = nullptr;
        for (const ir::Deref* step : access.chain) {
            if (step->op != ir::Op::deref_array)
                continue;
            const ir::Value length = builder_.imm(step->parent()->type->length);
            index = index ? builder_.iadd(builder_.imul(index, length), step->source(1)) : step->source(1);
        }
        const SamplerGroup group = sampler_group(access);
        const uint32_t slot = storage_.at(access.variable().name).first_slots.at(group.members);
        ir::Variable*& samplers = samplers_[slot];
        if (!samplers) {
            const ir::Type* type = access.chain.back()->type;
            samplers = shader_.add_variable(
                ir::Mode::uniform, index ? ir::array_type(type, group.size) : type, access.variable().name);
            samplers->precision = access.variable().precision;
            samplers->set = ir::kSlotSet;
            samplers->binding = slot;
        }
        return index ? builder_.deref_array(builder_.deref(samplers), index) : builder_.deref(samplers);
    }

    void remove(const std::unordered_set<const ir::Variable*>& variables) {
        ir::for_each_instr(shader_.entry->body, [&](ir::Instr* instr) {
            if (const ir::Deref* deref = instr->as<ir::Deref>();
                deref && variables.contains(deref->root_variable()))
                instr->remove();
        });
        std::erase_if(shader_.variables,
                      [&](const auto& variable) { return variables.contains(variable.get()); });
    }

    ir::Shader& shader_;
    const StorageByName& storage_;
    ir::Builder builder_;
    ir::Variable* block_ = nullptr;
    std::unordered_map<const ir::Variable*, uint32_t> member_of_;
    std::unordered_map<uint32_t, ir::Variable*> samplers_; // by first slot
};

} // namespace

uint32_t word_count(const ir::Type& type) {
    if (!type.contains_opaque())
        return type.scalar_count();
    if (type.is_array())
        return type.length * word_count(*type.element);
    uint32_t words = 0;
    for (const ir::Member& member : type.members)
        words += word_count(*member.type);
    return words;
}

SamplerGroup sampler_group(const UniformAccess& access) {
    SamplerGroup group;
    for (const ir::Deref* step : access.chain) {
        if (step->op == ir::Op::deref_member)
            group.members.push_back(step->index);
        else if (step->op == ir::Op::deref_array)
            group.size *= step->parent()->type->length;
    }
    return group;
}

std::vector<UniformAccess> find_uniform_accesses(const ir::Shader& shader) {
    std::vector<UniformAccess> accesses;
    ir::for_each_instr(shader.entry->body, [&](ir::Instr* instr) {
        if (instr->as<ir::Deref>())
            return;
        for (unsigned index = 0; index < instr->source_count; ++index) {
            const ir::Deref* deref = instr->source(index)->as<ir::Deref>();
            if (deref && deref->mode == ir::Mode::uniform)
                accesses.push_back(describe_access(instr, index));
        }
    });
    return accesses;
}

void lower_uniform_accesses(ir::Shader& shader, std::span<const UniformAccess> accesses,
                            const StorageByName& storage) {
    UniformLowering(shader, storage).run(accesses);
}

} // namespace tepui::linker
