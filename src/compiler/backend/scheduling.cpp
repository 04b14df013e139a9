#include "compiler/backend/scheduling.h"

#include <algorithm>
#include <cassert>

namespace tepui::compiler::backend {
namespace {

struct Node {
    uint32_t waits_for = 0;
    uint32_t earliest = 0;
    uint32_t path = 0; // cycles from it to the end
    bool is_placed = false;
};

std::vector<Node> measure(const Dependencies& dependencies) {
    std::vector<Node> nodes(dependencies.size());
    for (uint32_t node = dependencies.size(); node-- > 0;) {
        for (const Dependencies::Edge& edge : dependencies.successors(node)) {
            ++nodes[edge.node].waits_for;
            nodes[node].path = std::max(nodes[node].path, nodes[edge.node].path + edge.distance);
        }
    }
    return nodes;
}

} // namespace

void Dependencies::add(uint32_t before, uint32_t after, uint32_t distance) {
    assert(before <= after);
    if (before != after)
        successors_[before].push_back({after, distance});
}

void Dependencies::read(uint32_t node, uint32_t resource) {
    Resource& state = resources_[resource];
    for (const Edge& writer : state.writer)
        add(writer.node, node, writer.distance);
    state.readers.push_back(node);
}

void Dependencies::write(uint32_t node, uint32_t resource, uint32_t latency) {
    Resource& state = resources_[resource];
    for (const Edge& writer : state.writer)
        add(writer.node, node, std::max(writer.distance, latency) - latency + 1);
    for (uint32_t reader : state.readers)
        add(reader, node, 0);
    state = {.writer = {{node, latency}}};
}

Dependencies Dependencies::reversed() const {
    Dependencies result(size());
    for (uint32_t node = 0; node < size(); ++node) {
        for (const Edge& edge : successors_[node])
            result.add(size() - 1 - edge.node, size() - 1 - node, edge.distance);
    }
    return result;
}

bool schedule(const Dependencies& dependencies, const Strategy& strategy,
              FunctionRef<bool(uint32_t, uint32_t)> place) {
    std::vector<Node> nodes = measure(dependencies);
    std::vector<uint32_t> refused_in(nodes.size(), UINT32_MAX);
    uint32_t first = 0;
    for (uint32_t cycle = 0; first < nodes.size();) {
        if (cycle >= strategy.max_cycles)
            return false;
        const uint32_t end = first + std::min(strategy.window, dependencies.size() - first);
        uint32_t best = end;
        for (uint32_t index = first; index < end; ++index) {
            const Node& node = nodes[index];
            if (node.is_placed || node.waits_for || node.earliest > cycle || refused_in[index] == cycle)
                continue;
            if (best == end || (strategy.longest_path_first && node.path > nodes[best].path))
                best = index;
        }
        if (best == end) {
            ++cycle;
        } else if (!place(best, cycle)) {
            refused_in[best] = cycle;
        } else {
            nodes[best].is_placed = true;
            for (const Dependencies::Edge& edge : dependencies.successors(best)) {
                --nodes[edge.node].waits_for;
                nodes[edge.node].earliest = std::max(nodes[edge.node].earliest, cycle + edge.distance);
            }
            while (first < nodes.size() && nodes[first].is_placed)
                ++first;
        }
    }
    return true;
}

} // namespace tepui::compiler::backend
