#pragma once

#include "compiler/ir/shader.h"

// Where the scalars of inputs and outputs lie: four words to a location.
namespace tepui::linker {

constexpr unsigned kLocationWords = 4;

struct ScalarPlace {
    uint32_t word = 0; // counted from location 0
    uint32_t size = 1; // in words
};

// For each scalar in order, of a variable that has a location or is a built-in. `type` is that of one vertex.
std::vector<ScalarPlace> scalar_places(const ir::Variable& variable, const ir::Type& type);

// The chosen locations of one interface.
class LocationTable {
public:
    LocationTable(std::string what, uint32_t limit)
        : what_(std::move(what)), limit_(limit), owners_(limit * kLocationWords) {}

    // Fails if the variable goes past the limit, overlaps another, or shares a location with one of another
    // kind.
    void claim(const ir::Variable& variable, const ir::Type& type);
    // The first run of locations that nothing has; fails if there is none.
    uint32_t find_free(const ir::Variable& variable) const;

private:
    std::string what_;
    uint32_t limit_;
    std::vector<const ir::Variable*> owners_; // by word
};

} // namespace tepui::linker
