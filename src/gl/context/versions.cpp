#include "gl/context/versions.h"

#include "gl/fixed/compatibility.h"
#include "gl/window_api.h"
#include "util/log.h"
#include "util/settings.h"
#include "util/text.h"

#include <atomic>
#include <cstdlib>
#include <utility>

namespace tepui::gl {
namespace {

using enum hal::Feature;

// A version needs its features, and those of all the versions before it.
struct Version {
    unsigned number;
    unsigned language;
    Features features;
};

constexpr Version kDesktopVersions[] = {
    {21, 120, {}},
    {30,
     130,
     {Integers, Derivatives, TextureLod, FragDepth, OcclusionQueries, Capture, ClipAndCullDistances}},
    {31, 140, {}},
    {32, 150, {GeometryShaders, DepthClamp}},
    {33, 330, {DualSourceBlend, Timestamps}},
    {41,
     410,
     {Tessellation, Float64, Compute, CubeArrays, SampleShading, IndependentBlend, DynamicResourceIndexing}},
    {45, 450, {StoresInGraphics}},
    {46, 460, {IndirectCount, PipelineStatistics, DepthBiasClamp, Anisotropy, Subgroups}},
};
constexpr Version kEsVersions[] = {
    {20, 100, {}},
    {30, 300, {Integers, Derivatives, TextureLod, FragDepth, OcclusionQueries, Capture}},
    {31, 310, {Compute}},
    {32,
     320,
     {GeometryShaders, Tessellation, CubeArrays, SampleShading, IndependentBlend, AdvancedBlend,
      DynamicResourceIndexing, StoresInGraphics}},
};
constexpr unsigned kEs1Version = 11;
constexpr unsigned kFirstCoreVersion = 31;
constexpr unsigned kFirstVersionWithProfiles = 32;

// As #version has them.
constexpr const char* kLanguages[] = {
    "460", "450", "440", "430", "420", "410", "400", "330", "150", "140", "130", "120", "110", "",
};
constexpr const char* kEsLanguages[] = {"320 es", "310 es", "300 es", "100"};

constexpr const char* kSpirvExtensions[] = {
    "SPV_KHR_shader_draw_parameters",
    "SPV_KHR_storage_buffer_storage_class",
    "SPV_KHR_subgroup_vote",
};

// "MAJOR.MINOR", and perhaps "FC" or "COMPAT".
struct Override {
    unsigned version = 0;
    std::string_view suffix;
};

Override read_override(Api api) {
    const std::string_view text = trimmed(setting(api == Api::Es ? Text::GlesVersion : Text::GlVersion));
    if (text.empty())
        return {};
    if (text.size() >= 3 && text[1] == '.') {
        const std::optional<uint64_t> major = parse_number(text.substr(0, 1)),
                                      minor = parse_number(text.substr(2, 1));
        if (major && minor)
            return {static_cast<unsigned>(10 * *major + *minor), trimmed(text.substr(3))};
    }
    static std::atomic<bool> was_reported;
    if (!was_reported.exchange(true))
        log_message("ignoring the version override '%s': it is not like 3.3, 3.3COMPAT or 3.3FC",
                    text.data());
    return {};
}

const char* setting_or(Text which, const char* otherwise) {
    const std::string_view text = setting(which);
    return text.empty() ? otherwise : text.data();
}

unsigned language_of(Api api, unsigned version) {
    if (api == Api::Es1)
        return 0;
    if (const unsigned forced = setting(Number::GlslVersion).value_or(0); forced && api != Api::Es)
        return forced;
    // From some version on, the two have one number.
    const std::span<const Version> versions =
        api == Api::Es ? std::span<const Version>(kEsVersions) : kDesktopVersions;
    for (const Version& row : versions) {
        if (version <= row.number && row.language != 10 * row.number)
            return row.language;
    }
    return 10 * version;
}

Flavor flavor_of(Api api) {
    switch (api) {
    case Api::Es1: return Flavor::Es1;
    case Api::Es: return Flavor::Es2;
    case Api::Core: return Flavor::Core;
    default: return Flavor::Compatibility;
    }
}

const char* find_string(const Context& context, GLenum name) {
    switch (context.profile.knows(name) ? name : GL_NONE) {
    case GL_VENDOR: return setting_or(Text::GlVendor, "Tepui");
    case GL_RENDERER: return setting_or(Text::GlRenderer, context.capabilities.name.c_str());
    case GL_VERSION: return context.version_string.c_str();
    case GL_SHADING_LANGUAGE_VERSION: return context.language_string.c_str();
    case GL_PROGRAM_ERROR_STRING_ARB: return context.compatibility->assembly.error.c_str();
    case GL_EXTENSIONS:
        if (context.profile.is_core())
            fail(GL_INVALID_ENUM, "the core profile gives GL_EXTENSIONS only through glGetStringi");
        return context.extension_string.c_str();
    default: invalid_enum("name", name);
    }
}

const char* find_string(const Profile& profile, GLenum name, GLuint index) {
    if (name == GL_EXTENSIONS)
        return extension_at(profile, index);
    if (name == GL_SHADING_LANGUAGE_VERSION && profile.knows(GL_NUM_SHADING_LANGUAGE_VERSIONS))
        return language_at(profile, index);
    if (name == GL_SPIR_V_EXTENSIONS && profile.knows(name))
        return spirv_extension_at(profile, index);
    invalid_enum("name", name);
}

} // namespace

ContextDesc with_overrides(ContextDesc desc) {
    if (desc.api != Api::Compatibility && desc.api != Api::Core)
        return desc;
    const Override forced = read_override(desc.api);
    desc.options.forward_compatible |= same_word(forced.suffix, "FC");
    desc.options.forward_compatible &= !setting(Flag::CompatibilityProfile);
    if (desc.options.forward_compatible)
        desc.api = Api::Core;
    else if (same_word(forced.suffix, "COMPAT") || setting(Flag::CompatibilityProfile))
        desc.api = Api::Compatibility;
    return desc;
}

unsigned highest_version(const hal::Device& device, Api api) {
    if (api == Api::Es1)
        return kEs1Version;
    unsigned version = read_override(api).version;
    if (version == 0) {
        for (const Version& row : api == Api::Es ? std::span<const Version>(kEsVersions) : kDesktopVersions) {
            if (!device.capabilities().features.has_all(row.features))
                break;
            version = row.number;
        }
    }
    return api == Api::Core && version < kFirstCoreVersion ? 0 : version;
}

Profile make_profile(const hal::Device& device, Api api) {
    const unsigned version = highest_version(device, api);
    return {flavor_of(api), version, language_of(api, version),
            choose_extensions(device, flavor_of(api), version)};
}

std::string make_version_string(const Profile& profile) {
    const char* prefix = profile.flavor() == Flavor::Es1 ? "OpenGL ES-CM "
                         : profile.is_es()               ? "OpenGL ES "
                                                         : "";
    const char* suffix = profile.is_core()                                        ? " (Core Profile)"
                         : profile.is_at_least(kFirstVersionWithProfiles, kNever) ? " (Compatibility Profile)"
                                                                                  : "";
    return strprintf("%s%u.%u%s Tepui " TEPUI_VERSION, prefix, profile.version() / 10, profile.version() % 10,
                     suffix);
}

std::string make_language_string(const Profile& profile) {
    const unsigned version = profile.is_es() ? profile.es_language_version() : profile.language_version();
    return strprintf("%s%u.%02u", profile.is_es() ? "OpenGL ES GLSL ES " : "", version / 100, version % 100);
}

const char* language_at(const Profile& profile, unsigned index) {
    for (const char* language : kLanguages) {
        if (std::cmp_less_equal(atoi(language), profile.language_version()) && index-- == 0)
            return language;
    }
    for (const char* language : kEsLanguages) {
        if (std::cmp_less_equal(atoi(language), profile.es_language_version()) && index-- == 0)
            return language;
    }
    return nullptr;
}

const char* spirv_extension_at(const Profile&, unsigned index) {
    return index < std::size(kSpirvExtensions) ? kSpirvExtensions[index] : nullptr;
}

unsigned count_strings(const Profile& profile, const char* (*string_at)(const Profile&, unsigned)) {
    unsigned count = 0;
    while (string_at(profile, count))
        ++count;
    return count;
}

const GLubyte* api::GetString(Context& context, GLenum name) {
    return reinterpret_cast<const GLubyte*>(find_string(context, name));
}

const GLubyte* api::GetStringi(Context& context, GLenum name, GLuint index) {
    const char* string = find_string(context.profile, name, index);
    if (!string)
        invalid_value("%s has no string at index %u", token_name(name).c_str(), index);
    return reinterpret_cast<const GLubyte*>(string);
}

} // namespace tepui::gl
