#pragma once

#include "tepui/hal.h"

namespace tepui::vk {

// What follows from a driver's limits and formats.
enum class Trait : uint8_t {
    WideLines,
    LargePoints,
    ManyViewports,
    Etc2,
    Bc,
    Astc,
    ExtendedStorage,
    FloatImageAtomics,
    Int64ImageAtomics,
};

// What a driver has, or what a version, an extension or a feature needs.
struct Abilities {
    Flags<hal::Feature, uint64_t> features;
    Flags<Trait> traits;

    template <typename... Each>
    static constexpr Abilities of(Each... each) {
        Abilities result;
        (result.add(each), ...);
        return result;
    }
    static constexpr Abilities all() { return {decltype(features)::all(), decltype(traits)::all()}; }

    constexpr void add(hal::Feature feature) { features.set(feature); }
    constexpr void add(Trait trait) { traits.set(trait); }
    bool include(const Abilities& needs) const {
        return features.has_all(needs.features) && traits.has_all(needs.traits);
    }
};

// The generated tables name both kinds alike.
namespace ability_names {
using enum hal::Feature;
using enum Trait;
} // namespace ability_names

Abilities abilities_of(const hal::Device& driver);
// As Vulkan packs it; 0 if they are too few for any.
uint32_t highest_version(const Abilities& abilities);

} // namespace tepui::vk
