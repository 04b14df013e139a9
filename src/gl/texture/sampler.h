#pragma once

#include "format/format.h"
#include "gl/context/name_table.h"
#include "gl/state/value.h"

#include <optional>

namespace tepui::gl {

class Context;

struct SamplerParameters {
    GLenum min_filter = GL_NEAREST_MIPMAP_LINEAR;
    GLenum mag_filter = GL_LINEAR;
    std::array<GLenum, 3> wrap{GL_REPEAT, GL_REPEAT, GL_REPEAT};
    Color border_color; // floats, or integers if it was set as such
    float min_lod = -1000;
    float max_lod = 1000;
    float lod_bias = 0;
    float max_anisotropy = 1;
    GLenum compare_mode = GL_NONE;
    GLenum compare_function = GL_LEQUAL;
    GLenum srgb_decode = GL_DECODE_EXT;
    GLenum reduction = GL_WEIGHTED_AVERAGE_ARB;
    bool seamless = false;

    bool uses_mipmaps() const { return min_filter != GL_NEAREST && min_filter != GL_LINEAR; }
    bool blends_texels() const {
        return mag_filter != GL_NEAREST ||
               (min_filter != GL_NEAREST && min_filter != GL_NEAREST_MIPMAP_NEAREST);
    }
    bool operator==(const SamplerParameters&) const = default;
};

class Sampler : public Object {
public:
    explicit Sampler(GLuint sampler_name);

    SamplerParameters parameters;
    uint64_t version; // no other sampler has it, nor this one with other parameters
};

// The values of gl*Parameter*. Those of gl*ParameterI* keep their bits as a border colour.
struct ParameterValues : Arguments {
    using Arguments::Arguments;
    static ParameterValues integers(const void* values) {
        ParameterValues result(static_cast<const GLint*>(values));
        result.keeps_bits = true;
        return result;
    }

    bool keeps_bits = false;
};

// Returns false if the context's samplers have no such parameter.
bool set_sampler_parameter(const Context& context, SamplerParameters& state, GLenum name,
                           const ParameterValues& values);
std::optional<Value> find_sampler_parameter(const Context& context, const SamplerParameters& state,
                                            GLenum name);

// For glGet*ParameterI*: the value, unless the name is the border colour's.
void store_integers(const Value& value, const SamplerParameters& state, GLenum name, void* values);

} // namespace tepui::gl
