#include "gl/texture/sampler.h"

#include "gl/command/stream.h"
#include "gl/context/objects.h"
#include "gl/fixed/color_clamp.h"
#include "gl/state/translate.h"

#include <cstring>

namespace tepui::gl {
namespace {

constinit std::atomic<uint64_t> last_version = 0;

GLenum checked_wrap(const Context& context, GLenum mode) {
    if (!context.profile.knows(mode))
        invalid_enum("wrap mode", mode);
    wrap_mode(mode);
    return mode;
}

GLenum checked_min_filter(GLenum filter) {
    if (filter >= GL_NEAREST_MIPMAP_NEAREST && filter <= GL_LINEAR_MIPMAP_LINEAR)
        return filter;
    return one_of("filter", filter, {GL_NEAREST, GL_LINEAR});
}

Color border_color(const ParameterValues& values) {
    if (!values.keeps_bits)
        return Color::from_floats(values.color());
    return {{values.token(0), values.token(1), values.token(2), values.token(3)}};
}

// The name, or GL_NONE if the context lacks it as a parameter.
GLenum known_name(const Profile& profile, GLenum name) {
    const bool is_for_other_use =
        (name == GL_TEXTURE_CUBE_MAP_SEAMLESS && !profile.has(Ext::ARB_seamless_cubemap_per_texture)) ||
        (name == GL_TEXTURE_LOD_BIAS && profile.is_es());
    return profile.knows(name) && !is_for_other_use ? name : GL_NONE;
}

Sampler& named_sampler(const Context& context, GLuint name) {
    return existing_object(context.shared->samplers, name, "sampler");
}

void bind(Context& context, unsigned unit, GLuint name) {
    context.update(context.samplers[unit], name ? &named_sampler(context, name) : nullptr,
                   kTextureBindingChanged);
}

void set_parameter(Context& context, GLuint sampler_name, GLenum name, const ParameterValues& values) {
    Sampler& sampler = named_sampler(context, sampler_name);
    SamplerParameters parameters = sampler.parameters;
    if (!set_sampler_parameter(context, parameters, name, values))
        invalid_enum("sampler parameter", name);
    if (parameters == sampler.parameters)
        return;
    sampler.parameters = parameters;
    sampler.version = ++last_version;
    context.stream.invalidate(kTextureBindingChanged);
}

Value parameter(const Context& context, GLuint sampler, GLenum name) {
    const std::optional<Value> value =
        find_sampler_parameter(context, named_sampler(context, sampler).parameters, name);
    if (!value)
        invalid_enum("sampler parameter", name);
    return *value;
}

void get_integers(const Context& context, GLuint sampler, GLenum name, void* values) {
    store_integers(parameter(context, sampler, name), named_sampler(context, sampler).parameters, name,
                   values);
}

} // namespace

Sampler::Sampler(GLuint sampler_name) : Object(sampler_name), version(++last_version) {}

bool set_sampler_parameter(const Context& context, SamplerParameters& state, GLenum name,
                           const ParameterValues& values) {
    switch (known_name(context.profile, name)) {
    case GL_TEXTURE_MIN_FILTER: state.min_filter = checked_min_filter(values.token()); break;
    case GL_TEXTURE_MAG_FILTER:
        state.mag_filter = one_of("filter", values.token(), {GL_NEAREST, GL_LINEAR});
        break;
    case GL_TEXTURE_WRAP_S: state.wrap[0] = checked_wrap(context, values.token()); break;
    case GL_TEXTURE_WRAP_T: state.wrap[1] = checked_wrap(context, values.token()); break;
    case GL_TEXTURE_WRAP_R: state.wrap[2] = checked_wrap(context, values.token()); break;
    case GL_TEXTURE_BORDER_COLOR: state.border_color = border_color(values); break;
    case GL_TEXTURE_MIN_LOD: state.min_lod = values.number(); break;
    case GL_TEXTURE_MAX_LOD: state.max_lod = values.number(); break;
    case GL_TEXTURE_LOD_BIAS: state.lod_bias = values.number(); break;
    case GL_TEXTURE_CUBE_MAP_SEAMLESS:
        check_index("the switch", values.token(), 2);
        state.seamless = values.boolean();
        break;
    case GL_TEXTURE_MAX_ANISOTROPY:
        if (!(values.number() >= 1))
            invalid_value("the anisotropy is below 1");
        state.max_anisotropy = values.number();
        break;
    case GL_TEXTURE_COMPARE_MODE:
        state.compare_mode = one_of("compare mode", values.token(), {GL_NONE, GL_COMPARE_REF_TO_TEXTURE});
        break;
    case GL_TEXTURE_COMPARE_FUNC:
        state.compare_function = in_range("comparison", values.token(), GL_NEVER, GL_ALWAYS);
        break;
    case GL_TEXTURE_SRGB_DECODE_EXT:
        state.srgb_decode = one_of("decoding", values.token(), {GL_DECODE_EXT, GL_SKIP_DECODE_EXT});
        break;
    case GL_TEXTURE_REDUCTION_MODE_ARB:
        state.reduction = one_of("reduction", values.token(), {GL_WEIGHTED_AVERAGE_ARB, GL_MIN, GL_MAX});
        break;
    default: return false;
    }
    return true;
}

std::optional<Value> find_sampler_parameter(const Context& context, const SamplerParameters& state,
                                            GLenum name) {
    switch (known_name(context.profile, name)) {
    case GL_TEXTURE_MIN_FILTER: return state.min_filter;
    case GL_TEXTURE_MAG_FILTER: return state.mag_filter;
    case GL_TEXTURE_WRAP_S: return state.wrap[0];
    case GL_TEXTURE_WRAP_T: return state.wrap[1];
    case GL_TEXTURE_WRAP_R: return state.wrap[2];
    case GL_TEXTURE_BORDER_COLOR: return Value::normalized(as_clamped(context, state.border_color.floats()));
    case GL_TEXTURE_MIN_LOD: return state.min_lod;
    case GL_TEXTURE_MAX_LOD: return state.max_lod;
    case GL_TEXTURE_LOD_BIAS: return state.lod_bias;
    case GL_TEXTURE_CUBE_MAP_SEAMLESS: return state.seamless;
    case GL_TEXTURE_MAX_ANISOTROPY: return state.max_anisotropy;
    case GL_TEXTURE_COMPARE_MODE: return state.compare_mode;
    case GL_TEXTURE_COMPARE_FUNC: return state.compare_function;
    case GL_TEXTURE_SRGB_DECODE_EXT: return state.srgb_decode;
    case GL_TEXTURE_REDUCTION_MODE_ARB: return state.reduction;
    default: return {};
    }
}

void store_integers(const Value& value, const SamplerParameters& state, GLenum name, void* values) {
    if (name == GL_TEXTURE_BORDER_COLOR && values)
        std::memcpy(values, &state.border_color, sizeof(Color));
    else
        value.store(static_cast<GLint*>(values));
}

void api::GenSamplers(Context& context, GLsizei n, GLuint* names) {
    create_objects(context.shared->samplers, n, names);
}

void api::CreateSamplers(Context& context, GLsizei n, GLuint* names) {
    GenSamplers(context, n, names);
}

void api::DeleteSamplers(Context& context, GLsizei n, const GLuint* names) {
    delete_objects(context.shared->samplers, n, names, [&](const Sampler& sampler) {
        for (unsigned unit = 0; unit < kMaxTextureUnits; ++unit) {
            if (context.samplers[unit].get() == &sampler)
                bind(context, unit, 0);
        }
    });
}

GLboolean api::IsSampler(Context& context, GLuint name) {
    return context.shared->samplers.find(name) != nullptr;
}

void api::BindSampler(Context& context, GLuint unit, GLuint name) {
    check_index("the texture unit", unit, kMaxTextureUnits);
    bind(context, unit, name);
}

void api::BindSamplers(Context& context, GLuint first, GLsizei count, const GLuint* names) {
    bind_each(context, first, count, kMaxTextureUnits,
              [&](unsigned index) { bind(context, first + index, names ? names[index] : 0); });
}

void api::SamplerParameterf(Context& context, GLuint sampler, GLenum name, GLfloat value) {
    set_parameter(context, sampler, name, value);
}

void api::SamplerParameteri(Context& context, GLuint sampler, GLenum name, GLint value) {
    set_parameter(context, sampler, name, value);
}

void api::SamplerParameterfv(Context& context, GLuint sampler, GLenum name, const GLfloat* values) {
    set_parameter(context, sampler, name, values);
}

void api::SamplerParameteriv(Context& context, GLuint sampler, GLenum name, const GLint* values) {
    set_parameter(context, sampler, name, values);
}

void api::SamplerParameterIiv(Context& context, GLuint sampler, GLenum name, const GLint* values) {
    set_parameter(context, sampler, name, ParameterValues::integers(values));
}

void api::SamplerParameterIuiv(Context& context, GLuint sampler, GLenum name, const GLuint* values) {
    set_parameter(context, sampler, name, ParameterValues::integers(values));
}

void api::GetSamplerParameterfv(Context& context, GLuint sampler, GLenum name, GLfloat* values) {
    parameter(context, sampler, name).store(values);
}

void api::GetSamplerParameteriv(Context& context, GLuint sampler, GLenum name, GLint* values) {
    parameter(context, sampler, name).store(values);
}

void api::GetSamplerParameterIiv(Context& context, GLuint sampler, GLenum name, GLint* values) {
    get_integers(context, sampler, name, values);
}

void api::GetSamplerParameterIuiv(Context& context, GLuint sampler, GLenum name, GLuint* values) {
    get_integers(context, sampler, name, values);
}

} // namespace tepui::gl
