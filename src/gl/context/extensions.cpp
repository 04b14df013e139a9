#include "gl/context/versions.h"

#include "format/convert.h"
#include "util/log.h"
#include "util/settings.h"
#include "util/text.h"

#include <algorithm>

namespace tepui::gl {
namespace {

using enum hal::Feature;

// A row of an extensions.def. It turns on the extension's functions and tokens, in the APIs that gl.xml lists
// for it.
struct Extension {
    Ext name;
    uint8_t desktop = 0;               // the first version that has it, or kNever
    uint8_t es = 0;                    // the same for ES
    Features features;                 // that the device must have
    Format format = Format::Undefined; // that it must filter
    uint16_t invocations = 0;          // that a workgroup must be able to have
    Flavors also;                      // APIs that gl.xml leaves out
};

constexpr Extension kExtensions[] = {
#define EXTENSION(extension, ...) {.name = Ext::extension, __VA_ARGS__},
#include "gl/context/extensions.def"
#include "gl/fixed/extensions.def"
#include "gl/program/extensions.def"
#include "gl/program/language_extensions.def"
#include "gl/texture/extensions.def"
#undef EXTENSION
};

// The GPUs of GLES 2 have too little memory, and too few formats, to hold large compressed textures decoded.
bool can_filter(const hal::Device& device, Format format) {
    const auto filters = [&](Format held) {
        return device.format_features(held).has(hal::FormatFeature::Filtered);
    };
    return filters(format) ||
           (device.capabilities().features.has(Integers) && filters(decoded_format(format)));
}

bool is_supported(const hal::Device& device, const Extension& extension) {
    return device.capabilities().features.has_all(extension.features) &&
           device.capabilities().max_workgroup_invocations >= extension.invocations &&
           (extension.format == Format::Undefined || can_filter(device, extension.format));
}

// Each word is an extension's name, after a '-' to hide it, or perhaps a '+' to claim it.
void apply_override(Profile::Extensions& chosen) {
    for (std::string_view word : split(setting(Text::GlExtensions), " ,\t\r\n")) {
        const bool is_hidden = word.starts_with('-');
        word.remove_prefix(is_hidden || word.starts_with('+'));
        const Extension* row = std::ranges::find_if(
            kExtensions, [&](const Extension& each) { return same_word(extension_name(each.name), word); });
        if (row != std::end(kExtensions))
            chosen.set(static_cast<size_t>(row->name), !is_hidden);
        else if (!is_hidden)
            log_message("the extension override cannot add %s, which is not implemented",
                        std::string(word).c_str());
    }
}

} // namespace

Profile::Extensions choose_extensions(const hal::Device& device, Flavor flavor, unsigned version) {
    Profile::Extensions chosen;
    for (const Extension& row : kExtensions) {
        if ((extension_flavors(row.name) | row.also).has(flavor) &&
            version >= (kDesktop.has(flavor) ? row.desktop : row.es) && is_supported(device, row))
            chosen.set(static_cast<size_t>(row.name));
    }
    apply_override(chosen);
    return chosen;
}

const char* extension_at(const Profile& profile, unsigned index) {
    for (size_t number = 0; number < static_cast<size_t>(Ext::Count); ++number) {
        const auto extension = static_cast<Ext>(number);
        if (profile.has(extension) && index-- == 0)
            return extension_name(extension);
    }
    return nullptr;
}

// Sorted, since glmark2 hangs if a name comes after a longer one that starts with it.
std::string make_extension_string(const Profile& profile) {
    std::vector<std::string_view> sorted;
    for (size_t number = 0; number < static_cast<size_t>(Ext::Count); ++number) {
        if (profile.has(static_cast<Ext>(number)))
            sorted.emplace_back(extension_name(static_cast<Ext>(number)));
    }
    std::ranges::sort(sorted);
    std::string names;
    for (std::string_view name : sorted)
        names.append(name).append(" ");
    return names;
}

} // namespace tepui::gl
