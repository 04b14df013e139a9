#include "drivers/lima/shaders.h"

#include "compiler/ir/clone.h"
#include "compiler/ir/empty_shader.h"
#include "drivers/lima/offline.h"

namespace tepui::lima {

namespace {

std::unique_ptr<ir::Shader> take_stage(hal::ProgramDesc& desc, ir::Stage stage) {
    for (std::unique_ptr<ir::Shader>& shader : desc.shaders) {
        if (shader && shader->stage == stage)
            return std::move(shader);
    }
    return ir::empty_shader(stage);
}

} // namespace

Shaders::Shaders(hal::ProgramDesc desc) : fragment_source_(take_stage(desc, ir::Stage::Fragment)) {
    const std::unique_ptr<ir::Shader> vertex_source = take_stage(desc, ir::Stage::Vertex);
    for (const std::unique_ptr<ir::Shader>& other : desc.shaders) {
        if (other)
            refuse("the Mali-400 has no %s stage", std::string(stage_name(other->stage)).c_str());
    }
    vertex = compile_vertex(*vertex_source, link(*vertex_source, *fragment_source_));
    fragment = fragment_for(usual_key());
}

FragmentKey Shaders::usual_key() {
    TextureStates textures;
    textures.fill({.passing = static_cast<uint8_t>(hal::CompareOp::LessEqual)});
    return {textures};
}

FragmentCode Shaders::fragment_for(const FragmentKey& key) const {
    return compile_fragment(*ir::clone(*fragment_source_), key.textures, key.has_logic_op);
}

std::vector<hal::Listing> Shaders::listings() const {
    return {{.stage = "vertex", .machine_code = disassemble(vertex)},
            {.stage = "fragment", .machine_code = disassemble(fragment)}};
}

std::vector<hal::Listing> compile_offline(hal::ProgramDesc desc, std::string& error) {
    try {
        return Shaders(std::move(desc)).listings();
    } catch (const Unsupported& unsupported) {
        error = unsupported.reason;
        return {};
    }
}

} // namespace tepui::lima
