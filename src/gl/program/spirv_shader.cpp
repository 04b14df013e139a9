// Shaders that come as SPIR-V.

#include "gl/context/context.h"
#include "gl/program/objects.h"
#include "linker/spirv_unit.h"

namespace tepui::gl {

void api::ShaderBinary(Context& context, GLsizei count, const GLuint* names, GLenum format,
                       const void* binary, GLsizei length) {
    check_not_negative("count", count);
    check_not_negative("length", length);
    if (format != GL_SHADER_BINARY_FORMAT_SPIR_V || !context.profile.knows(format))
        invalid_enum("binary format", format);
    std::vector<Shader*> shaders;
    linker::StageSet stages;
    for (const GLuint name : std::span(names, names ? count : 0)) {
        shaders.push_back(&get_shader(context, name));
        const ir::Stage stage = check_shader_type(context, shaders.back()->type);
        if (stages.has(stage))
            invalid_operation("more than one of the shaders is a %s shader", ir::stage_name(stage).data());
        stages.set(stage);
    }
    const std::span bytes(static_cast<const uint8_t*>(binary), binary ? length : 0);
    if (const std::string fault = spirv::check_framing(bytes); !fault.empty())
        invalid_value("the binary is not a SPIR-V module: %s", fault.c_str());
    for (Shader* shader : shaders) {
        shader->spirv.assign(bytes.begin(), bytes.end());
        shader->source.clear();
        shader->compiled = nullptr;
        shader->log.clear();
    }
}

void api::SpecializeShader(Context& context, GLuint name, const GLchar* entry_point, GLuint count,
                           const GLuint* ids, const GLuint* values) {
    Shader& shader = get_shader(context, name);
    if (shader.spirv.empty() || shader.compiled)
        invalid_operation("shader %u %s", name,
                          shader.spirv.empty() ? "is not SPIR-V" : "is already specialised");
    if (!entry_point || !*entry_point || (count && (!ids || !values)))
        invalid_value("the entry point or the constants are missing");
    std::vector<spirv::Specialization> constants;
    for (GLuint index = 0; index < count; ++index)
        constants.push_back({ids[index], values[index]});
    const spirv::Options options = {.stage = check_shader_type(context, shader.type),
                                    .entry_point = entry_point,
                                    .specializations = constants};
    if (const std::string fault = spirv::check_names(shader.spirv, options); !fault.empty()) {
        shader.log = "error: " + fault + "\n";
        invalid_value("%s", fault.c_str());
    }
    shader.take(linker::translate_spirv(shader.spirv, options, shader_limits(context)));
}

} // namespace tepui::gl
