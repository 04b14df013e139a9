#pragma once

#include "drivers/cpu/command/commands.h"

namespace tepui::cpu {

// No topology makes more primitives than it has vertices.
using JoinedIndices = std::array<uint32_t, 3 * JoinedDraws::kMostVertices>;

// Writes the vertices of an item's joined draws as one list of points, lines or triangles.
IndexStream list_joined_draws(const PassItem& item, JoinedIndices& indices);

} // namespace tepui::cpu
