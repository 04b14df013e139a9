#pragma once

#include "gl/context/limits.h"
#include "gl/texture/target.h"
#include "linker/fixed_operations.h"

#include <array>
#include <string>

// The state that decides a program's code, and never a value that a uniform can carry. Keys are hashed and
// compared by their bytes, so tokens take 16 bits, nothing is padded, and what has no effect stays zero.
namespace tepui::gl {

class Context;

using Token = uint16_t;

struct FixedVertexKey {
    // For the lights, a bit each.
    uint8_t lights = 0;
    uint8_t positional_lights = 0;
    uint8_t spot_lights = 0;
    uint8_t tex_coords = 0; // those that the fragment stage reads
    bool lighting = false;
    bool two_sided = false;
    bool local_viewer = false;
    bool separate_specular = false;
    bool normalize = false;
    bool rescale = false;
    bool attenuated_points = false;
    uint8_t color_material_faces = 0;
    Token color_material = 0;
    Token fog_source = 0;
    std::array<std::array<Token, 4>, kMaxTextureCoords> generation{}; // the mode of each coordinate
};

struct CombinerKey {
    Token function = 0;
    std::array<Token, 3> sources{};
    std::array<Token, 3> operands{};
    uint16_t scale = 0;
};

// Every texture function is written as its combiners.
struct TextureUnitKey {
    CombinerKey rgb;
    CombinerKey alpha;
    TextureTarget target = TextureTarget::D1;
    bool shadow = false;
};

struct FixedFragmentKey {
    uint8_t enabled_units = 0;
    bool color_sum = false;
    Token fog_mode = 0;
    std::array<TextureUnitKey, kMaxTextureCoords> units;
};

struct VariantKey {
    linker::FixedOperations operations;
    FixedVertexKey vertex;
    FixedFragmentKey fragment;

    bool operator==(const VariantKey& other) const;
};

// What a program's own shaders cover.
struct OwnStages {
    bool vertex = false;
    bool fragment = false;
    uint8_t tex_coords = 0; // those that the fragment shader may read
};

VariantKey variant_key(const Context& context, const OwnStages& own);

// GLSL for a stage that a program lacks. A sampler's name ends in its unit.
std::string fixed_vertex_source(const FixedVertexKey& key);
std::string fixed_fragment_source(const FixedFragmentKey& key);

} // namespace tepui::gl
