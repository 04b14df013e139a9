#pragma once

#include "drivers/lima/compiler/compile.h"
#include "drivers/lima/hardware.h"
#include "tepui/program.h"

namespace tepui::lima {

using TextureStates = std::array<compiler::TextureState, kMaxTextures>; // by slot

// A linked program. The constructor and `fragment_for` throw Unsupported.
class Shaders {
public:
    explicit Shaders(hal::ProgramDesc desc);

    // For plain textures. No other variant reads a texture or a constant that this does not.
    static TextureStates usual_textures();
    FragmentCode fragment_for(const TextureStates& textures) const;
    std::vector<hal::Listing> listings() const;

    VertexCode vertex;
    FragmentCode fragment;

private:
    std::unique_ptr<ir::Shader> fragment_source_;
};

} // namespace tepui::lima
