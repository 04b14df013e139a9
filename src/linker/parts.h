#pragma once

#include "linker/program.h"
#include "util/function_ref.h"

// The walk from a variable down to its leaves, which are what the program's interfaces list: values that are
// no struct or array, and arrays of those.
namespace tepui::linker {

// The members and elements that lead from a variable to a part of it.
using AccessPath = std::vector<uint32_t>;
constexpr uint32_t kAnyElement = ~0u;

// A path that a stage uses.
struct Use {
    AccessPath path;
    ir::Stage stage = ir::Stage::Vertex;

    auto operator<=>(const Use&) const = default;
    // The element or member that it goes on to. One that ends earlier takes them all.
    uint32_t step(size_t depth) const { return depth < path.size() ? path[depth] : kAnyElement; }
};

struct Part {
    std::string name;
    const ir::Type* type = nullptr;
    // What comes before it in the variable.
    uint32_t offset = 0; // in bytes, under an explicit layout
    uint32_t scalar = 0;
    uint32_t varying_location = 0;
    uint32_t uniform_location = 0;

    size_t depth = 0;             // the steps on its path
    AccessPath members;           // those of them that pick a member
    uint32_t flat_index = 0;      // the others, as the index of one array
    std::vector<const Use*> uses; // that reach it

    bool is_leaf() const;
    StageSet stages() const;
};

// Of an array without a size, only the first element is visited. Children that no use reaches are skipped if
// `only_used` is set.
void for_each_child(const Part& part, bool only_used, FunctionRef<void(Part&)> visit);
void for_each_leaf(const Part& part, bool only_used, FunctionRef<void(const Part&)> visit);

Resource describe_leaf(const Part& leaf);
// Returns the new resource's index. Fails if the list is too long.
uint32_t add_resource(std::vector<Resource>& list, Resource resource);

// Of an array of arrays, all of them; 1 for any other type.
uint32_t element_count(const ir::Type& type);
uint32_t uniform_location_count(const ir::Type& type);
// The 32-bit components of a type, with two for a 64-bit number.
uint64_t word_count(const ir::Type& type);

} // namespace tepui::linker
