#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace tepui::fuzz {

using Bytes = std::span<const uint8_t>;

struct Target {
    std::string_view name;
    // Any input is refused or works. A crash, a hang or an abort is a finding.
    void (*run)(Bytes input);
    // For formats that only the product writes: a seed from one of the GLSL target's, or nothing.
    std::vector<uint8_t> (*derive)(Bytes glsl) = nullptr;
    // For formats that changed bytes rarely fit. It returns the new size.
    size_t (*mutate)(uint8_t* data, size_t size, size_t room, unsigned seed) = nullptr;
};

std::span<const Target> targets();

size_t mutate_spirv(uint8_t* data, size_t size, size_t room, unsigned seed);

} // namespace tepui::fuzz
