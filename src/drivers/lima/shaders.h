#pragma once

#include "drivers/lima/compiler/compile.h"
#include "drivers/lima/hardware.h"
#include "tepui/program.h"

namespace tepui::lima {

using TextureStates = std::array<compiler::TextureState, kMaxTextures>; // by slot

struct FragmentKey {
    TextureStates textures;
    bool has_logic_op = false;

    bool operator==(const FragmentKey&) const = default;
};

// A linked program. The constructor and `fragment_for` throw Unsupported.
class Shaders {
public:
    explicit Shaders(hal::ProgramDesc desc);

    // For plain textures. No other variant reads a bound texture or a constant that this does not.
    static FragmentKey usual_key();
    FragmentCode fragment_for(const FragmentKey& key) const;
    std::vector<hal::Listing> listings() const;

    VertexCode vertex;
    FragmentCode fragment;

private:
    std::unique_ptr<ir::Shader> fragment_source_;
};

} // namespace tepui::lima
