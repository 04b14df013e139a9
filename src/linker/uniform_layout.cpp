#include "linker/link_error.h"
#include "linker/uniform_access.h"
#include "linker/uniforms.h"

#include <algorithm>
#include <set>
#include <unordered_map>

namespace tepui::linker {

namespace {

// A path that a stage reads.
struct Read {
    AccessPath path;
    unsigned stage = 0;

    auto operator<=>(const Read&) const = default;
};

// A uniform variable, over all stages.
struct ActiveVariable {
    const ir::Variable* variable = nullptr;
    std::set<Read> reads;
    std::vector<const UniformAccess*> sampler_accesses;
};

// A step of the walk over a variable's type.
struct Part {
    std::string name;
    const ir::Type* type = nullptr;
    uint32_t word = 0;
    AccessPath members;
    uint32_t flat_index = 0; // of the arrays on the way, as one
    size_t depth = 0;
    std::vector<const Read*> reads; // those that reach it
};

struct StageUsage {
    uint32_t components = 0;
    uint32_t samplers = 0;
};

// The application's variables in the order of their declaration, and then built-in state.
std::vector<ActiveVariable> find_active(const Stages& stages,
                                        std::span<const std::vector<UniformAccess>> accesses) {
    std::vector<ActiveVariable> active;
    std::unordered_map<std::string_view, size_t> by_name;
    for (size_t index = 0; index < stages.size(); ++index) {
        const ir::Shader& shader = *stages[index].shader;
        for (const auto& variable : shader.variables) {
            if (variable->mode != ir::Mode::uniform)
                continue;
            const auto [entry, is_first] = by_name.emplace(variable->name, active.size());
            if (is_first)
                active.push_back({.variable = variable.get()});
            // Applications expect to find a uniform that has an initialiser, even if nothing reads it.
            if (!variable->initializer.empty())
                active[entry->second].reads.insert({{}, static_cast<unsigned>(shader.stage)});
        }
        for (const UniformAccess& access : accesses[index]) {
            ActiveVariable& entry = active[by_name[access.variable().name]];
            entry.reads.insert({access.path, static_cast<unsigned>(shader.stage)});
            if (access.chain.back()->type->is_opaque())
                entry.sampler_accesses.push_back(&access);
        }
    }
    std::erase_if(active, [](const ActiveVariable& entry) { return entry.reads.empty(); });
    std::stable_partition(active.begin(), active.end(),
                          [](const ActiveVariable& entry) { return !is_builtin_name(entry.variable->name); });
    return active;
}

// The element or member that a read goes on to; a read that ends earlier takes them all.
uint32_t next_step(const Read& read, size_t depth) {
    return depth < read.path.size() ? read.path[depth] : kAnyElement;
}

class UniformLister {
public:
    UniformLister(const Options& options, Program& program) : options_(options), program_(program) {}

    UniformStorage add(const ActiveVariable& active) {
        const ir::Variable& variable = *active.variable;
        storage_ = {.first_word = static_cast<uint32_t>(program_.default_block.size())};
        allocate_words(variable);
        for (const UniformAccess* access : active.sampler_accesses)
            allocate_slots(*access);
        Part whole = {.name = variable.name, .type = variable.type, .word = storage_.first_word};
        for (const Read& read : active.reads)
            whole.reads.push_back(&read);
        list(whole);
        return std::move(storage_);
    }

    const StageUsage& usage(ir::Stage stage) const { return usage_[static_cast<unsigned>(stage)]; }

private:
    void allocate_words(const ir::Variable& variable) {
        // The count of scalars saturates, and bounds every later walk over the type.
        if (uint64_t{storage_.first_word} + variable.type->scalar_count() >
            options_.default_block_bytes / sizeof(uint32_t)) {
            fail("with '%s', the uniforms take more than the limit of %u bytes", variable.name.c_str(),
                 options_.default_block_bytes);
        }
        program_.default_block.resize(storage_.first_word + word_count(*variable.type));
        std::ranges::copy(variable.initializer, program_.default_block.begin() + storage_.first_word);
    }

    void allocate_slots(const UniformAccess& access) {
        const SamplerGroup group = sampler_group(access);
        if (storage_.first_slots.emplace(group.members, program_.texture_slots).second)
            program_.texture_slots += group.size;
        if (program_.texture_slots > options_.texture_slots) {
            fail("with '%s', the program declares more than the limit of %u samplers",
                 access.variable().name.c_str(), options_.texture_slots);
        }
    }

    void list(const Part& part) {
        const ir::Type& type = *part.type;
        const ir::Type& element = type.is_array() ? *type.element : type;
        if (!element.is_struct() && !element.is_array())
            return add_uniform(part, element);
        uint32_t word = part.word;
        for (uint32_t index = 0; index < type.length; ++index) {
            Part child = {.type = type.child(index), .word = word, .depth = part.depth + 1};
            word += word_count(*child.type);
            std::ranges::copy_if(part.reads, std::back_inserter(child.reads), [&](const Read* read) {
                const uint32_t step = next_step(*read, part.depth);
                return step == index || step == kAnyElement;
            });
            if (child.reads.empty())
                continue;
            child.members = part.members;
            if (type.is_struct()) {
                child.name = part.name + "." + type.members[index].name;
                child.members.push_back(index);
                child.flat_index = part.flat_index;
            } else {
                child.name = part.name + "[" + std::to_string(index) + "]";
                child.flat_index = part.flat_index * type.length + index;
            }
            list(child);
        }
    }

    void add_uniform(const Part& part, const ir::Type& element) {
        Uniform uniform = {.name = part.name, .type = &element, .is_array = part.type->is_array()};
        const uint32_t declared = uniform.is_array ? part.type->length : 1;
        std::array<uint32_t, ir::kStageCount> counts{};
        for (const Read* read : part.reads) {
            const uint32_t last = std::min(next_step(*read, part.depth), declared - 1);
            counts[read->stage] = std::max(counts[read->stage], last + 1);
            uniform.stages.set(static_cast<ir::Stage>(read->stage));
        }
        uniform.count = std::ranges::max(counts);
        for (unsigned stage = 0; stage < counts.size(); ++stage) {
            uint32_t& total = element.is_opaque() ? usage_[stage].samplers : usage_[stage].components;
            total += counts[stage] * element.scalar_count();
        }
        uniform.offset =
            element.is_opaque() ? storage_.first_slots[part.members] + part.flat_index * declared : part.word;
        if (!is_builtin_name(uniform.name)) {
            uniform.location = program_.locations.size();
            for (uint32_t index = 0; index < uniform.count; ++index)
                program_.locations.push_back({static_cast<uint32_t>(program_.uniforms.size()), index});
        }
        program_.uniforms.push_back(std::move(uniform));
    }

    const Options& options_;
    Program& program_;
    UniformStorage storage_; // of the variable being added
    std::array<StageUsage, ir::kStageCount> usage_;
};

void check_limit(const char* user, uint32_t count, const char* what, uint32_t limit) {
    if (count > limit)
        fail("the %s uses %u %s, and the limit is %u", user, count, what, limit);
}

void check_limits(const Stages& stages, const UniformLister& lister, const glsl::Limits& limits) {
    uint32_t samplers = 0;
    for (const Stage& stage : stages) {
        const bool is_vertex = stage.shader->stage == ir::Stage::Vertex;
        const std::string user = std::string(stage.name()) + " shader";
        const StageUsage& usage = lister.usage(stage.shader->stage);
        check_limit(user.c_str(), usage.components, "uniform components",
                    is_vertex ? limits.vertex_uniform_components : limits.fragment_uniform_components);
        check_limit(user.c_str(), usage.samplers, "samplers",
                    is_vertex ? limits.vertex_texture_units : limits.fragment_texture_units);
        samplers += usage.samplers;
    }
    check_limit("program", samplers, "samplers", limits.combined_texture_units);
}

} // namespace

void lay_out_uniforms(Stages& stages, const Options& options, Program& program) {
    std::vector<std::vector<UniformAccess>> accesses;
    for (const Stage& stage : stages)
        accesses.push_back(find_uniform_accesses(*stage.shader));

    UniformLister lister(options, program);
    StorageByName storage;
    for (const ActiveVariable& active : find_active(stages, accesses))
        storage[active.variable->name] = lister.add(active);
    check_limits(stages, lister, options.limits);

    for (size_t index = 0; index < stages.size(); ++index)
        lower_uniform_accesses(*stages[index].shader, accesses[index], storage);
}

} // namespace tepui::linker
