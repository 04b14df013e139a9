// Shader source and its compilation.

#include "gl/program/compiled_shader.h"

#include "gl/context/context.h"
#include "gl/program/objects.h"
#include "util/log.h"
#include "util/options.h"
#include "util/settings.h"
#include "util/shader_cache.h"

#include <algorithm>

namespace tepui::gl {

struct CompiledShader::Deferred {
    std::vector<std::string> source;
    ir::Stage stage;
    glsl::Options options;
    Profile profile; // since the context may be gone by then
};

namespace {

// A shorter source compiles in about the time that its entry takes.
constexpr size_t kShortestCachedSource = 1024;

bool has_extension(const void* context, std::string_view name) {
    return static_cast<const Context*>(context)->profile.has_extension(name);
}

const std::string* find_named_string(const void* context, const std::string& path) {
    const auto& strings = static_cast<const Context*>(context)->shared->named_strings;
    const auto found = strings.find(path);
    return found == strings.end() ? nullptr : &found->second;
}

glsl::Workarounds chosen_workarounds() {
    using enum glsl::Workaround;
    constexpr std::pair<Flag, glsl::Workaround> kSettings[] = {
        {Flag::CompatibilityShaders, CompatibilityShaders},
        {Flag::AllGlslExtensions, AllExtensions},
        {Flag::LateExtensionDirectives, LateExtensionDirectives},
        {Flag::BuiltinRedeclaration, BuiltinRedeclaration},
        {Flag::InterpolationMismatch, InterpolationMismatch},
        {Flag::ZeroVariables, ZeroVariables},
        {Flag::AbsoluteRoots, AbsoluteRoots},
        {Flag::InvariantPosition, InvariantPosition},
    };
    glsl::Workarounds workarounds;
    for (const auto& [flag, workaround] : kSettings)
        workarounds.set(workaround, setting(flag));
    return workarounds;
}

glsl::Options compiler_options(const Context& context, std::span<const std::string> include_paths) {
    const Profile& profile = context.profile;
    return {.es_context = profile.is_es(),
            .core_context = profile.is_core(),
            .desktop_version = profile.language_version(),
            .es_version = profile.es_language_version(),
            .has_extension = has_extension,
            .find_named_string = find_named_string,
            .context = &context,
            .include_paths = include_paths,
            .limits = shader_limits(context),
            .default_desktop_version = setting(Number::DefaultGlslVersion).value_or(0),
            .workarounds = chosen_workarounds()};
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

// None for a source that may include others. Naming each option makes a new one an error here.
std::optional<Digest> shader_key(const Context& context, const Shader& shader, const glsl::Options& options) {
    [[maybe_unused]] const auto& [es, core, desktop_version, es_version, by_profile, by_named_strings, owner,
                                  paths, limits, default_version, workarounds] = options;
    if (!context.shared->named_strings.empty())
        return {};
    static const uint64_t build = build_id([] {});
    Digester key;
    key.add_text("shader").add(build).add(shader.type).add_text(context.extension_string);
    key.add(es)
        .add(core)
        .add(desktop_version)
        .add(es_version)
        .add(limits)
        .add(default_version)
        .add(workarounds);
    for (const std::string& string : shader.source)
        key.add_text(string);
    return key.digest();
}

bool is_worth_caching(const Shader& shader) {
    size_t length = 0;
    for (const std::string& string : shader.source)
        length += string.size();
    return length >= kShortestCachedSource && shader_cache::is_enabled();
}

} // namespace

CompiledShader::CompiledShader(glsl::Unit compiled) : unit_(std::move(compiled)) {}

CompiledShader::CompiledShader(std::unique_ptr<Deferred> deferred) : deferred_(std::move(deferred)) {
    glsl::Options& options = deferred_->options;
    options.context = &deferred_->profile;
    options.has_extension = [](const void* profile, std::string_view name) {
        return static_cast<const Profile*>(profile)->has_extension(name);
    };
    options.find_named_string = [](const void*, const std::string&) -> const std::string* { return nullptr; };
    options.include_paths = {};
}

CompiledShader::~CompiledShader() = default;

const glsl::Unit& CompiledShader::unit() {
    if (deferred_) {
        const std::vector<std::string_view> strings(deferred_->source.begin(), deferred_->source.end());
        unit_ = glsl::compile(strings, deferred_->stage, deferred_->options);
        deferred_.reset();
    }
    return unit_;
}

ir::Stage check_shader_type(const Context& context, GLenum type) {
    const GLenum* found = std::ranges::find(kShaderTypes, type);
    if (found == std::end(kShaderTypes) || !context.profile.knows(type))
        invalid_enum("shader type", type);
    return static_cast<ir::Stage>(found - kShaderTypes);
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

std::vector<std::string> copy_strings(GLsizei count, const GLchar* const* strings, const GLint* lengths) {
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
    return source;
}

void Shader::take(glsl::Unit unit) {
    log = std::move(unit.log);
    compiled = unit.shader ? make_ref<CompiledShader>(std::move(unit)) : nullptr;
    if (!compiled && debug(Debug::Errors))
        log_message("shader %u does not compile:\n%s", name, log.c_str());
}

// A shader's entry in the cache is its log, and says that it compiles.
void compile(const Context& context, Shader& shader, std::span<const std::string> include_paths) {
    if (!shader.spirv.empty())
        invalid_operation("shader %u is SPIR-V", shader.name);
    if (shader.source.empty())
        return shader.take({.log = "error: the shader has no source\n"});
    const ir::Stage stage = check_shader_type(context, shader.type);
    const glsl::Options options = compiler_options(context, include_paths);
    const std::optional<Digest> key = shader_key(context, shader, options);
    const bool is_cached = key && is_worth_caching(shader);
    const auto log = is_cached ? shader_cache::find(*key) : std::nullopt;
    if (log) {
        using Deferred = CompiledShader::Deferred;
        shader.compiled = make_ref<CompiledShader>(
            std::make_unique<Deferred>(Deferred{shader.source, stage, options, context.profile}));
        shader.log.assign(log->begin(), log->end());
    } else {
        const std::vector<std::string_view> strings(shader.source.begin(), shader.source.end());
        shader.take(compile_logged(strings, stage, options));
    }
    if (!shader.compiled)
        return;
    shader.compiled->key = key;
    shader.compiled->is_in_cache = is_cached;
    if (is_cached && !log)
        shader_cache::store(*key, {shader.log.begin(), shader.log.end()});
}

void api::ShaderSource(Context& context, GLuint name, GLsizei count, const GLchar* const* strings,
                       const GLint* lengths) {
    Shader& shader = get_shader(context, name);
    shader.source = copy_strings(count, strings, lengths);
    if (!std::exchange(shader.spirv, {}).empty())
        shader.compiled = nullptr;
}

void api::CompileShader(Context& context, GLuint name) {
    compile(context, get_shader(context, name));
}

// The compiler holds nothing between calls.
void api::ReleaseShaderCompiler(Context&) {}

// Every precision is computed with 32 bits.
void api::GetShaderPrecisionFormat(Context&, GLenum shader_type, GLenum precision_type, GLint* range,
                                   GLint* precision) {
    struct Format {
        GLint log_lowest, log_highest, fraction_bits;
    };
    constexpr Format kFloat = {127, 127, 23};
    constexpr Format kInteger = {31, 30, 0};

    if (shader_type != GL_VERTEX_SHADER && shader_type != GL_FRAGMENT_SHADER)
        invalid_enum("shader type", shader_type);
    if (precision_type < GL_LOW_FLOAT || precision_type > GL_HIGH_INT)
        invalid_enum("precision type", precision_type);
    const Format& format = precision_type <= GL_HIGH_FLOAT ? kFloat : kInteger;
    range[0] = format.log_lowest;
    range[1] = format.log_highest;
    *precision = format.fraction_bits;
}

} // namespace tepui::gl
