#include "gl/context/versions.h"

#include "gl/context/context.h"
#include "util/log.h"

namespace tepui::gl {
namespace {

struct Extension {
    Ext name;
    Flags<hal::Feature, uint64_t> features; // that the device must have
    Format format = Format::Undefined;      // that it must filter
    bool es_only = false;
};

// Each is offered in the APIs that gl.xml lists for it.
constexpr Extension kExtensions[] = {
#define EXTENSION(extension, ...) {.name = Ext::extension, __VA_ARGS__},
#include "gl/context/extensions.def"
#undef EXTENSION
};

bool is_supported(const hal::Device& device, const Extension& extension) {
    return device.capabilities().features.has_all(extension.features) &&
           (extension.format == Format::Undefined ||
            device.format_features(extension.format).has(hal::FormatFeature::Filtered));
}

const char* find_string(const Context& context, GLenum name) {
    switch (name) {
    case GL_VENDOR: return "Tepui";
    case GL_RENDERER: return context.capabilities.name.c_str();
    case GL_VERSION: return context.version_string.c_str();
    case GL_SHADING_LANGUAGE_VERSION: return context.profile.is_es() ? "OpenGL ES GLSL ES 1.00" : "1.20";
    case GL_EXTENSIONS: return context.extension_string.c_str();
    default: invalid_enum("name", name);
    }
}

} // namespace

unsigned highest_version(const hal::Device&, Api api) {
    switch (api) {
    case Api::Es: return 20;
    case Api::Compatibility: return 21;
    default: return 0;
    }
}

Profile make_profile(const hal::Device& device, Api api) {
    Profile::Extensions extensions;
    for (const Extension& extension : kExtensions)
        extensions[static_cast<size_t>(extension.name)] =
            is_supported(device, extension) && (api == Api::Es || !extension.es_only);
    return {api == Api::Es ? Flavor::Es2 : Flavor::Compatibility, highest_version(device, api), extensions};
}

std::string make_extension_string(const Profile& profile) {
    std::string names;
    for (const Extension& extension : kExtensions) {
        if (profile.has(extension.name))
            names.append(extension_name(extension.name)).append(" ");
    }
    return names;
}

std::string make_version_string(const Profile& profile) {
    return strprintf("%s%u.%u Tepui " TEPUI_VERSION, profile.is_es() ? "OpenGL ES " : "",
                     profile.version() / 10, profile.version() % 10);
}

const GLubyte* api::GetString(Context& context, GLenum name) {
    return reinterpret_cast<const GLubyte*>(find_string(context, name));
}

} // namespace tepui::gl
