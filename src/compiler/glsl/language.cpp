#include "compiler/glsl/language.h"

#include "util/log.h"

#include <algorithm>

namespace tepui::glsl {
namespace {

constexpr unsigned kDesktopVersions[] = {110, 120, 130, 140, 150, 330, 400, 410, 420, 430, 440, 450, 460};
constexpr unsigned kEsVersions[] = {100, 300, 310, 320};

struct ExtensionName {
    std::string_view name;
    Extension extension;
};

// Starts with the extensions' own names, in the order of the enum.
constexpr ExtensionName kExtensionNames[] = {
    {"", kNoExtension},
#define EXTENSION(name, ...) {"GL_" #name, name},
#define ALIAS(name, extension) {"GL_" #name, extension},
#include "compiler/glsl/extensions.def"
#undef EXTENSION
#undef ALIAS
};

struct ExtensionVersions {
    uint16_t desktop, es;
};

constexpr ExtensionVersions kExtensionVersions[] = {
    {},
#define EXTENSION(name, ...) {__VA_ARGS__},
#define ALIAS(...)
#include "compiler/glsl/extensions.def"
#undef EXTENSION
#undef ALIAS
};

constexpr Extension kAndroidPack[] = {
    KHR_blend_equation_advanced,
    OES_sample_variables,
    OES_shader_image_atomic,
    OES_shader_multisample_interpolation,
    OES_texture_storage_multisample_2d_array,
    OES_geometry_shader,
    OES_gpu_shader5,
    EXT_primitive_bounding_box,
    OES_shader_io_blocks,
    OES_tessellation_shader,
    OES_texture_buffer,
    OES_texture_cube_map_array,
};

bool applies_to(const Language& language, Extension extension) {
    const ExtensionVersions& versions = kExtensionVersions[extension];
    const unsigned first = language.es ? versions.es : versions.desktop;
    return first && language.version >= first;
}

bool is_offered(const Language& language, const ExtensionName& row) {
    return applies_to(language, row.extension) && language.offers(row.name);
}

std::string version_name(unsigned version, bool es) {
    return strprintf("GLSL %s%u.%02u", es ? "ES " : "", version / 100, version % 100);
}

bool was_removed(const Language& language, const Availability& feature) {
    const unsigned end = language.es ? feature.es_end : feature.desktop_end;
    return end && language.version >= end && !language.compatibility &&
           !language.is_enabled(ARB_compatibility);
}

} // namespace

Language::Language(const Options& context_options, ir::Stage shader_stage)
    : options(context_options), stage(shader_stage) {}

void Language::select_version(Offset offset, unsigned number, std::string_view profile) {
    const unsigned desktop_default = options.default_desktop_version ? options.default_desktop_version : 110;
    version = number ? number : options.es_context ? 100 : desktop_default;
    es = version == 100 || profile == "es";
    const std::span<const unsigned> known = es ? std::span<const unsigned>(kEsVersions) : kDesktopVersions;
    if (std::find(known.begin(), known.end(), version) == known.end())
        fail(offset, "there is no %s", version_name(version, es).c_str());
    if (version > (es ? options.es_version : options.desktop_version))
        fail(offset, "%s is not supported by this context", version_name(version, es).c_str());

    const bool takes_profile = version >= 150;
    if (!profile.empty() && !(takes_profile && (es || profile == "core" || profile == "compatibility")))
        fail(offset, "%s has no profile '%s'", version_name(version, es).c_str(),
             std::string(profile).c_str());
    const bool is_forced = needs(Workaround::CompatibilityShaders);
    if (profile == "compatibility" && options.core_context && !is_forced)
        fail(offset, "the compatibility profile is not supported by this context");
    compatibility = !es && (version < 140 || is_forced || profile == "compatibility" ||
                            (version == 140 && find_extension("GL_ARB_compatibility")));

    // Programs use rectangle textures without asking, as the first version of that extension allowed.
    if (const Extension rectangles = find_extension("GL_ARB_texture_rectangle"))
        set_enabled(rectangles, true);
    if (needs(Workaround::AllExtensions))
        set_enabled(kNoExtension, true);
}

bool Language::offers(std::string_view extension_name) const {
    return !options.has_extension || options.has_extension(options.context, extension_name);
}

Extension Language::find_extension(std::string_view name) const {
    for (const ExtensionName& row : kExtensionNames) {
        if (row.name == name)
            return is_offered(*this, row) ? row.extension : kNoExtension;
    }
    return kNoExtension;
}

void Language::set_enabled(Extension extension, bool enabled) {
    ++generation_;
    if (extension != kNoExtension) {
        enabled_[extension] = enabled;
        if (extension == ANDROID_extension_pack_es31a) {
            for (Extension part : kAndroidPack)
                enabled_[part] = enabled;
        }
        return;
    }
    for (const ExtensionName& row : kExtensionNames) {
        if (is_offered(*this, row))
            enabled_[row.extension] = enabled;
    }
}

bool Language::has(const Availability& feature) const {
    if (!feature.stages.has(stage) || was_removed(*this, feature))
        return false;
    const unsigned first = es ? feature.es : feature.desktop;
    if (first && version >= first)
        return true;
    return std::any_of(feature.extensions.begin(), feature.extensions.end(),
                       [&](Extension extension) { return enabled_[extension]; });
}

void Language::require(const Availability& feature, Offset offset, const char* what) const {
    if (has(feature))
        return;
    if (!feature.stages.has(stage))
        fail(offset, "%s is not available in %s shaders", what, std::string(ir::stage_name(stage)).c_str());
    const unsigned first = es ? feature.es : feature.desktop;
    std::string choices = first ? version_name(first, es) : "";
    for (Extension extension : feature.extensions) {
        if (applies_to(*this, extension))
            choices.append(choices.empty() ? "" : " or ").append(kExtensionNames[extension].name);
    }
    if (choices.empty() || was_removed(*this, feature))
        fail(offset, "%s is not available in %s", what, version_name(version, es).c_str());
    fail(offset, "%s needs %s", what, choices.c_str());
}

} // namespace tepui::glsl
