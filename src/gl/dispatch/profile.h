#pragma once

#include "gl/dispatch/types.h"
#include "util/flags.h"

#include <bitset>
#include <string_view>

namespace tepui::gl {

// The APIs as gl.xml tells them apart. Es2 is ES 2.0 and later.
enum class Flavor : uint8_t { Es1, Es2, Compatibility, Core };
using Flavors = Flags<Flavor, uint8_t>;

// A version, or else an extension, that brings a function or a token to some APIs.
struct Provision {
    uint16_t item;
    Flavors flavors;
    uint8_t version;
    Ext extension;
};

constexpr GLenum kTokenLimit = 0x10000;

// What a context offers.
class Profile {
public:
    using Extensions = std::bitset<static_cast<size_t>(Ext::Count)>;

    // Drops the extensions that are not written for the API.
    Profile(Flavor flavor, unsigned version, const Extensions& extensions);

    Flavor flavor() const { return flavor_; }
    unsigned version() const { return version_; } // ten times the major version, plus the minor
    bool is_es() const { return flavor_ <= Flavor::Es2; }
    bool is_compatibility() const { return flavor_ == Flavor::Compatibility; }

    bool has(Ext extension) const { return extensions_[static_cast<size_t>(extension)]; }
    // By its full name, such as "GL_OES_standard_derivatives".
    bool has_extension(std::string_view name) const;
    bool has(const Provision& provision) const;
    // Whether the version or an extension defines a token of this value, for any use.
    bool knows(GLenum token) const { return token < kTokenLimit && tokens_[token]; }

private:
    Flavor flavor_;
    unsigned version_;
    Extensions extensions_;
    std::bitset<kTokenLimit> tokens_;
};

// With its "GL_".
const char* extension_name(Ext extension);

} // namespace tepui::gl
