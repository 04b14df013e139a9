#pragma once

#include "util/function_ref.h"

#include <cstddef>
#include <cstdint>
#include <unordered_map>
#include <vector>

// List scheduling of one block. Nodes are a back end's operations, numbered in an order that would work.
namespace tepui::compiler::backend {

class Dependencies {
public:
    struct Edge {
        uint32_t node;
        uint32_t distance; // in cycles; 0 allows the same one
    };

    explicit Dependencies(size_t node_count) : successors_(node_count) {}

    void add(uint32_t before, uint32_t after, uint32_t distance);

    // These add the edges that a register, a flag or a queue needs. Call them node by node, reads first.
    // A write can be read `latency` cycles later, and may share a cycle with reads of the old value.
    void read(uint32_t node, uint32_t resource);
    void write(uint32_t node, uint32_t resource, uint32_t latency);

    // For scheduling from the end: node n becomes node (count - 1 - n).
    Dependencies reversed() const;

    uint32_t size() const { return static_cast<uint32_t>(successors_.size()); }
    const std::vector<Edge>& successors(uint32_t node) const { return successors_[node]; }

private:
    struct Resource {
        std::vector<Edge> writer; // at most one
        std::vector<uint32_t> readers;
    };

    std::vector<std::vector<Edge>> successors_;
    std::unordered_map<uint32_t, Resource> resources_;
};

struct Strategy {
    bool longest_path_first = true; // else the lowest number first
    // How far past the first waiting node to look. Less gives longer code that needs fewer registers.
    uint32_t window = 64;
    uint32_t max_cycles = UINT32_MAX;
};

// Offers each node that is ready to `place(node, cycle)`, which says whether it fits, and moves to the next
// cycle when none does. Returns false if the cycles run out.
bool schedule(const Dependencies& dependencies, const Strategy& strategy,
              FunctionRef<bool(uint32_t, uint32_t)> place);

} // namespace tepui::compiler::backend
