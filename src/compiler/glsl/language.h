#pragma once

#include "compiler/glsl/compile.h"
#include "compiler/glsl/source.h"

namespace tepui::glsl {

enum Extension : uint8_t {
    kNoExtension,
#define EXTENSION(name, ...) name,
#define ALIAS(...)
#include "compiler/glsl/extensions.def"
#undef EXTENSION
#undef ALIAS
    kExtensionCount
};

using Stages = Flags<ir::Stage, uint8_t>;

// Where a piece of the language exists.
struct Availability {
    // The first versions that have it; 0 for none.
    uint16_t desktop = 0;
    uint16_t es = 0;
    // Any of these adds it to other versions.
    std::array<Extension, 4> extensions{};
    // The first versions that lack it again; 0 for none. The compatibility profile loses nothing.
    uint16_t desktop_end = 0;
    uint16_t es_end = 0;
    Stages stages = Stages::all();

    constexpr Availability until(uint16_t desktop_version, uint16_t es_version) const {
        return {desktop, es, extensions, desktop_version, es_version, stages};
    }
    constexpr Availability in(Stages only) const {
        return {desktop, es, extensions, desktop_end, es_end, only};
    }
};

// The dialect that a shader is written in, as of the place being parsed.
class Language {
public:
    Language(const Options& context_options, ir::Stage shader_stage);

    const Options& options;
    const ir::Stage stage;
    unsigned version = 0;
    bool es = false;
    bool compatibility = false;

    // Follows #version, or its absence if `number` is 0.
    void select_version(Offset offset, unsigned number, std::string_view profile);
    bool offers(std::string_view extension_name) const;
    // The extension of this name, if the context and the version offer it.
    Extension find_extension(std::string_view name) const;
    // kNoExtension stands for all that are offered.
    void set_enabled(Extension extension, bool enabled);
    // Changes whenever the answers of has() may.
    unsigned generation() const { return generation_; }

    bool needs(Workaround workaround) const { return options.workarounds.has(workaround); }
    bool is_enabled(Extension extension) const { return enabled_[extension]; }
    bool has(const Availability& feature) const;
    // Fails with a message that says where `what` is available.
    void require(const Availability& feature, Offset offset, const char* what) const;

private:
    std::array<bool, kExtensionCount> enabled_{};
    unsigned generation_ = 1;
};

} // namespace tepui::glsl
