#pragma once

#include "gl/context/limits.h"
#include "gl/dispatch/types.h"
#include "gl/texture/target.h"
#include "linker/fixed_operations.h"
#include "util/hash.h"
#include "util/ref.h"

#include <array>
#include <cstring>
#include <string>
#include <unordered_map>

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
    bool point_size_array = false;
    bool passes_through = false;    // the vertices of pixel rectangles
    uint16_t varying_materials = 0; // a bit for each of material_value()
    Token color_material = 0;
    Token fog_source = 0;                                             // GL_FOG_COORD, or the kind of distance
    std::array<std::array<Token, 4>, kMaxTextureCoords> generation{}; // the mode of each coordinate
};

struct CombinerKey {
    Token function = 0;
    std::array<Token, 4> sources{};
    std::array<Token, 4> operands{};
    uint8_t scale = 0;
    bool adds_products = false; // as GL_COMBINE4_NV does
};

// Every texture function is written as its combiners.
struct TextureUnitKey {
    CombinerKey rgb;
    CombinerKey alpha;
    TextureTarget target = TextureTarget::D1;
    bool shadow = false;
};

enum FogMode : uint8_t { kNoFog, kLinearFog, kExpFog, kExp2Fog };

struct FixedFragmentKey {
    uint8_t enabled_units = 0;
    bool color_sum = false;
    bool unclamped = false;
    FogMode fog_mode = kNoFog;
    std::array<TextureUnitKey, kMaxTextureCoords> units;
};

struct EqualBytes {
    template <typename Key>
    bool operator()(const Key& first, const Key& second) const {
        return std::memcmp(&first, &second, sizeof(Key)) == 0;
    }
};

template <typename Key>
using ProgramsByKey = std::unordered_map<Key, Ref<RefCounted>, HashBytes, EqualBytes>;

FixedVertexKey vertex_key(const Context& context, uint8_t tex_coords, bool with_fog);
// `is_lit` says that the colours come from the fixed functions' lighting.
FixedFragmentKey fragment_key(const Context& context, bool is_lit);
FixedFragmentKey ati_fragment_key(const Context& context, uint8_t sampled_units);
// `form` is GL_POINT, GL_LINE or GL_FILL, before the polygon mode.
linker::FixedOperations operations_key(const Context& context, bool has_own_vertices, GLenum form);

// GLSL for a stage that a program lacks. A sampler's name ends in its unit.
std::string fixed_vertex_source(const FixedVertexKey& key);
std::string fixed_fragment_source(const FixedFragmentKey& key);
std::string ati_fragment_source(const FixedFragmentKey& key, const std::string& instructions);

} // namespace tepui::gl
