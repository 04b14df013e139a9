#pragma once

// The stages before the rasteriser.

#include "tepui/state.h"
#include "util/function_ref.h"
#include "virtual_gpu/intel/thread.h"

namespace tepui::intel::model {

// An entry of the URB.
struct Vertex {
    std::vector<uint32_t> words;
    bool starts_edge = true;

    // Poison, outside the entry.
    uint32_t at(unsigned vector, unsigned component) const {
        const size_t index = vector * 4 + component;
        return index < words.size() ? words[index] : kPoison;
    }
    float real(unsigned vector, unsigned component) const {
        return std::bit_cast<float>(at(vector, component));
    }
};

// Vertices between two restarts.
struct Run {
    hal::Topology topology;
    std::vector<const Vertex*> vertices;
    unsigned stream = 0;
    uint32_t first_primitive = 0; // its number in the instance
};

class VertexFetcher {
public:
    VertexFetcher(const Machine& machine, const Draw& draw);
    // Nothing for a restart.
    std::optional<uint32_t> vertex_number(uint32_t position) const;
    Vertex fetch(uint32_t number, uint32_t instance) const;

private:
    struct Element : VertexElement {
        Format source_format;
        VertexBuffer source;
        Instancing instancing;
    };
    Color read(const Element& element, uint32_t number, uint32_t instance) const;

    const Machine& machine_;
    const Draw draw_;
    std::vector<Element> elements_;
    GeneratedValues generated_;
    IndexBuffer indices_;
    Restart restart_;
};

void shade_vertices(const Machine& machine, std::span<Vertex> vertices);
void shade_geometry(const Machine& machine, const Run& run, FunctionRef<void(const Run&)> emit);
void capture(const Machine& machine, const Run& run);

} // namespace tepui::intel::model
