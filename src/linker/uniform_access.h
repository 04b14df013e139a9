#pragma once

#include "compiler/ir/shader.h"

#include <map>

namespace tepui::linker {

// The members and elements that lead from a uniform to a part of it.
using AccessPath = std::vector<uint32_t>;
constexpr uint32_t kAnyElement = ~0u;

// A source of an instruction that reads part of a uniform.
struct UniformAccess {
    ir::Instr* user = nullptr;
    unsigned source = 0;
    std::vector<ir::Deref*> chain; // from the variable down
    AccessPath path;               // a step for each deref but the first

    ir::Variable& variable() const { return *chain.front()->variable; }
};

// Where a uniform's parts lie.
struct UniformStorage {
    uint32_t first_word = 0;
    // The samplers that differ only in their array indices have consecutive slots. This has the first, by
    // the members on the way to them.
    std::map<AccessPath, uint32_t> first_slots;
};

using StorageByName = std::map<std::string, UniformStorage>;

// The scalars of a type, less its samplers.
uint32_t word_count(const ir::Type& type);

// The samplers that a sampler's access belongs to: the members on its way, and how many share them.
struct SamplerGroup {
    AccessPath members;
    uint32_t size = 1;
};
SamplerGroup sampler_group(const UniformAccess& access);

// Every access of a prepared shader.
std::vector<UniformAccess> find_uniform_accesses(const ir::Shader& shader);

// Redirects the accesses to one mem_push_const block and to flat arrays of samplers.
void lower_uniform_accesses(ir::Shader& shader, std::span<const UniformAccess> accesses,
                            const StorageByName& storage);

} // namespace tepui::linker
