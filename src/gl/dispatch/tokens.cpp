#include "gl/context/error.h"
#include "gl/dispatch/profile.h"
#include "util/log.h"

#include <span>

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

// What the extensions' texts define, and gl.xml lists only under a version.
constexpr Provision kUnlistedTokens[] = {
    {GL_BUFFER_ACCESS_FLAGS, kDesktop, 0, Ext::ARB_map_buffer_range},
    {GL_BUFFER_MAP_LENGTH, kDesktop, 0, Ext::ARB_map_buffer_range},
    {GL_BUFFER_MAP_OFFSET, kDesktop, 0, Ext::ARB_map_buffer_range},
    {GL_COMPRESSED_LUMINANCE_ALPHA_3DC_ATI, kDesktop, 0, Ext::ATI_texture_compression_3dc},
    {GL_PACK_ROW_LENGTH, Flavor::Es2, 0, Ext::NV_pack_subimage},
    {GL_PACK_SKIP_PIXELS, Flavor::Es2, 0, Ext::NV_pack_subimage},
    {GL_PACK_SKIP_ROWS, Flavor::Es2, 0, Ext::NV_pack_subimage},
    {GL_COMPRESSED_RED, kDesktop, 0, Ext::ARB_texture_rg},
    {GL_COMPRESSED_RG, kDesktop, 0, Ext::ARB_texture_rg},
    // ES 2 has no such limit, but other drivers answer, and programs shared with desktop GL ask.
    {GL_MAX_CLIP_PLANES, Flavor::Es2, 20, Ext::None},
};

// What gl.xml lists under OES_required_internalformat, and its text makes depend on another extension.
constexpr std::pair<GLenum, Ext> kConditionalEs2Tokens[] = {
    {GL_DEPTH_COMPONENT32, Ext::OES_depth32},
    {GL_RGB10, Ext::EXT_texture_type_2_10_10_10_REV},
    {GL_RGB10_A2, Ext::EXT_texture_type_2_10_10_10_REV},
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

Profile::Profile(Flavor flavor, unsigned version, unsigned language_version, const Extensions& extensions)
    : flavor_(flavor), version_(version), language_version_(language_version), extensions_(extensions) {
    for (const auto provisions : {std::span<const Provision>(kTokenProvisions), {kUnlistedTokens}}) {
        for (const Provision& provision : provisions) {
            if (has(provision))
                tokens_[provision.item] = true;
        }
    }
    for (const auto& [token, extension] : kConditionalEs2Tokens) {
        if (is_es() && version < 30 && !has(extension))
            tokens_[token] = false;
    }
}

unsigned Profile::es_language_version() const {
    constexpr std::pair<Ext, unsigned> kOnDesktop[] = {{Ext::ARB_ES3_2_compatibility, 320},
                                                       {Ext::ARB_ES3_1_compatibility, 310},
                                                       {Ext::ARB_ES3_compatibility, 300},
                                                       {Ext::ARB_ES2_compatibility, 100}};
    for (const auto& [extension, language] : kOnDesktop) {
        if (has(extension))
            return language;
    }
    return is_es() ? language_version_ : 0;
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

Flavors extension_flavors(Ext extension) {
    return kExtensions[static_cast<size_t>(extension)].flavors;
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
