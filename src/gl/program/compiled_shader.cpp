// Shader source and its compilation.

#include "gl/program/compiled_shader.h"

#include "gl/context/context.h"
#include "gl/program/objects.h"
#include "util/log.h"
#include "util/options.h"

namespace tepui::gl {

namespace {

glsl::Options compiler_options(const Context& context) {
    const Profile& profile = context.profile;
    return {.es_context = profile.is_es(),
            .core_context = profile.is_core(),
            .desktop_version = profile.language_version(),
            .es_version = profile.es_language_version(),
            .has_extension =
                [](const void* offered, std::string_view name) {
                    return static_cast<const Profile*>(offered)->has_extension(name);
                },
            .context = &profile,
            .limits = shader_limits(context)};
}

glsl::Unit compile_logged(std::span<const std::string_view> strings, ir::Stage stage,
                          const glsl::Options& options) {
    if (debug(Debug::Source)) {
        std::string text;
        for (const std::string_view string : strings)
            text += string;
        log_message("%s shader:\n%s", ir::stage_name(stage).data(), text.c_str());
    }
    return glsl::compile(strings, stage, options);
}

} // namespace

ir::Stage check_shader_type(GLenum type) {
    switch (type) {
    case GL_VERTEX_SHADER: return ir::Stage::Vertex;
    case GL_FRAGMENT_SHADER: return ir::Stage::Fragment;
    default: invalid_enum("shader type", type);
    }
}

Ref<CompiledShader> compile_generated(const Context& context, ir::Stage stage, std::string_view source) {
    glsl::Unit unit = compile_logged({&source, 1}, stage, {.limits = shader_limits(context)});
    if (!unit.shader)
        internal_error("a generated shader does not compile:\n%s%s", unit.log.c_str(),
                       std::string(source).c_str());
    for (const auto& variable : unit.shader->variables) {
        if (variable->mode == ir::Mode::uniform && !linker::is_builtin_name(variable->name))
            variable->name.insert(0, "gl_");
    }
    return make_ref<CompiledShader>(std::move(unit));
}

void api::ShaderSource(Context& context, GLuint name, GLsizei count, const GLchar* const* strings,
                       const GLint* lengths) {
    Shader& shader = get_shader(context, name);
    check_not_negative("count", count);
    std::vector<std::string> source;
    for (GLsizei index = 0; index < count; ++index) {
        if (!strings || !strings[index])
            invalid_value("string %d is null", index);
        if (lengths && lengths[index] >= 0)
            source.emplace_back(strings[index], lengths[index]);
        else
            source.emplace_back(strings[index]);
    }
    shader.source = std::move(source);
}

void api::CompileShader(Context& context, GLuint name) {
    Shader& shader = get_shader(context, name);
    shader.compiled = nullptr;
    if (shader.source.empty()) {
        shader.log = "error: the shader has no source\n";
        return;
    }
    const std::vector<std::string_view> strings(shader.source.begin(), shader.source.end());
    glsl::Unit unit = compile_logged(strings, check_shader_type(shader.type), compiler_options(context));
    shader.log = std::move(unit.log);
    if (unit.shader)
        shader.compiled = make_ref<CompiledShader>(std::move(unit));
    else if (debug(Debug::Errors))
        log_message("shader %u does not compile:\n%s", name, shader.log.c_str());
}

// The compiler holds nothing between calls.
void api::ReleaseShaderCompiler(Context&) {}

void api::ShaderBinary(Context&, GLsizei count, const GLuint*, GLenum format, const void*, GLsizei length) {
    check_not_negative("count", count);
    check_not_negative("length", length);
    invalid_enum("binary format", format);
}

// Every precision is computed with 32 bits.
void api::GetShaderPrecisionFormat(Context&, GLenum shader_type, GLenum precision_type, GLint* range,
                                   GLint* precision) {
    struct Format {
        GLint log_lowest, log_highest, fraction_bits;
    };
    constexpr Format kFloat = {127, 127, 23};
    constexpr Format kInteger = {31, 30, 0};

    check_shader_type(shader_type);
    if (precision_type < GL_LOW_FLOAT || precision_type > GL_HIGH_INT)
        invalid_enum("precision type", precision_type);
    const Format& format = precision_type <= GL_HIGH_FLOAT ? kFloat : kInteger;
    range[0] = format.log_lowest;
    range[1] = format.log_highest;
    *precision = format.fraction_bits;
}

} // namespace tepui::gl
