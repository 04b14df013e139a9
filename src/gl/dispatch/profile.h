#pragma once

#include "gl/dispatch/types.h"
#include "util/flags.h"

#include <bitset>
#include <string_view>

namespace tepui::gl {

// The APIs as gl.xml tells them apart. Es2 is ES 2.0 and later.
enum class Flavor : uint8_t { Es1, Es2, Compatibility, Core };
using Flavors = Flags<Flavor, uint8_t>;
constexpr Flavors kDesktop{Flavor::Compatibility, Flavor::Core};

// A version, or else an extension, that brings a function or a token to some APIs.
struct Provision {
    uint16_t item;
    Flavors flavors;
    uint8_t version;
    Ext extension;
};

constexpr GLenum kTokenLimit = 0x10000;
// A version that no context has.
constexpr uint8_t kNever = 0xff;

// What a context offers.
class Profile {
public:
    using Extensions = std::bitset<static_cast<size_t>(Ext::Count)>;

    Profile(Flavor flavor, unsigned version, unsigned language_version, const Extensions& extensions);

    Flavor flavor() const { return flavor_; }
    unsigned version() const { return version_; } // ten times the major version, plus the minor
    bool is_es() const { return flavor_ <= Flavor::Es2; }
    bool is_compatibility() const { return flavor_ == Flavor::Compatibility; }
    bool is_core() const { return flavor_ == Flavor::Core; }
    bool has_fixed_functions() const { return is_compatibility() || flavor_ == Flavor::Es1; }
    // Either version may be kNever.
    bool is_at_least(unsigned desktop, unsigned es) const { return version_ >= (is_es() ? es : desktop); }
    // The highest versions of GLSL and of GLSL ES, as #version has them; or zero.
    unsigned language_version() const { return is_es() ? 0 : language_version_; }
    unsigned es_language_version() const;

    bool has(Ext extension) const { return extensions_[static_cast<size_t>(extension)]; }
    // By its full name, such as "GL_OES_standard_derivatives".
    bool has_extension(std::string_view name) const;
    bool has(const Provision& provision) const;
    // Whether the version or an extension defines a token of this value, for any use.
    bool knows(GLenum token) const { return token < kTokenLimit && tokens_[token]; }

private:
    Flavor flavor_;
    unsigned version_;
    unsigned language_version_;
    Extensions extensions_;
    std::bitset<kTokenLimit> tokens_;
};

// With its "GL_".
const char* extension_name(Ext extension);
// The APIs that gl.xml lists for it.
Flavors extension_flavors(Ext extension);

} // namespace tepui::gl
