#include "gl/context/error.h"
#include "gl/dispatch/profile.h"
#include "util/log.h"

namespace tepui::gl {
namespace {

struct ExtensionInfo {
    const char* name;
    Flavors flavors;
};

constexpr ExtensionInfo kExtensions[] = {
    {"", {}},
#define EXTENSION(name, flavors) {"GL_" #name, Flavors::from_bits(flavors)},
#include "gl/dispatch/tokens.def"
};

constexpr Provision kTokenProvisions[] = {
#define TOKEN_PROVISION(value, flavors, version, ext) {value, Flavors::from_bits(flavors), version, Ext::ext},
#include "gl/dispatch/tokens.def"
};

// One string holds all the names, so that loading the library relocates nothing for them.
constexpr uint16_t kNamedTokens[] = {
#define TOKEN_NAME(value, name) value,
#include "gl/dispatch/tokens.def"
};
constexpr char kTokenNames[] =
#define TOKEN_NAME(value, name) name "\0"
#include "gl/dispatch/tokens.def"
    ;

} // namespace

Profile::Profile(Flavor flavor, unsigned version, const Extensions& extensions)
    : flavor_(flavor), version_(version) {
    for (size_t index = 0; index < extensions.size(); ++index)
        extensions_[index] = extensions[index] && kExtensions[index].flavors.has(flavor);
    for (const Provision& provision : kTokenProvisions) {
        if (has(provision))
            tokens_[provision.item] = true;
    }
}

bool Profile::has_extension(std::string_view name) const {
    for (size_t index = 0; index < extensions_.size(); ++index) {
        if (extensions_[index] && name == kExtensions[index].name)
            return true;
    }
    return false;
}

bool Profile::has(const Provision& provision) const {
    return provision.flavors.has(flavor_) &&
           (provision.version ? version_ >= provision.version : has(provision.extension));
}

const char* extension_name(Ext extension) {
    return kExtensions[static_cast<size_t>(extension)].name;
}

std::string token_name(GLenum token) {
    const char* name = kTokenNames;
    for (const GLenum named : kNamedTokens) {
        if (named == token)
            return name;
        name += std::string_view(name).size() + 1;
    }
    return strprintf("0x%x", token);
}

} // namespace tepui::gl
