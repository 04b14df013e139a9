#include "linker/link.h"

#include "compiler/pipeline.h"
#include "linker/attributes.h"
#include "linker/link_error.h"
#include "linker/uniforms.h"
#include "linker/varyings.h"
#include "util/float_mode.h"
#include "util/log.h"

#include <algorithm>

namespace tepui::linker {

namespace {

// From this version on, a desktop vertex shader need not write gl_Position.
constexpr unsigned kOptionalPositionVersion = 140;

Language common_language(std::span<const glsl::Unit* const> units) {
    if (units.empty())
        fail("the program has no shaders");
    Language language = {.version = units[0]->version, .es = units[0]->es};
    for (const glsl::Unit* unit : units) {
        if (unit->es != language.es)
            fail("GLSL ES shaders cannot be linked with desktop GLSL shaders");
        if (unit->es && unit->version != language.version)
            fail("GLSL ES shaders of versions %u and %u cannot be linked", language.version, unit->version);
        language.version = std::max(language.version, unit->version);
    }
    return language;
}

Stages join_stages(std::span<const glsl::Unit* const> units) {
    Stages stages;
    for (unsigned index = 0; index < ir::kStageCount; ++index) {
        std::vector<const glsl::Unit*> of_stage;
        for (const glsl::Unit* unit : units) {
            if (unit->shader->stage == static_cast<ir::Stage>(index))
                of_stage.push_back(unit);
        }
        if (!of_stage.empty())
            stages.push_back(join_units(of_stage));
    }
    return stages;
}

Stage* find_stage(Stages& stages, ir::Stage which) {
    const auto found =
        std::ranges::find_if(stages, [which](const Stage& stage) { return stage.shader->stage == which; });
    return found == stages.end() ? nullptr : &*found;
}

void check_outputs(const Stage* vertex, const Stage* fragment, Language language) {
    if (language.es && (!vertex || !fragment))
        fail("the program has no %s shader", vertex ? "fragment" : "vertex");
    if (vertex && !language.es && language.version < kOptionalPositionVersion &&
        !vertex->writes("gl_Position"))
        fail("the vertex shader does not write gl_Position");
    if (fragment && fragment->writes("gl_FragColor") && fragment->writes("gl_FragData"))
        fail("the fragment shader writes both gl_FragColor and gl_FragData");
}

// What the shader still reads afterwards is active.
void prepare(Stage& stage) {
    stage.update_derefs();
    std::string error;
    if (!compiler::prepare(*stage.shader, error))
        fail("in the %s shader: %s", stage.name(), error.c_str());
    compiler::remove_unused_variables(*stage.shader, ir::Mode::shader_in);
}

std::unique_ptr<Program> link_or_throw(std::span<const glsl::Unit* const> units, const Options& options) {
    const Language language = common_language(units);
    Stages stages = join_stages(units);
    Stage* vertex = find_stage(stages, ir::Stage::Vertex);
    Stage* fragment = find_stage(stages, ir::Stage::Fragment);
    check_outputs(vertex, fragment, language);
    add_fixed_operations(vertex, fragment, options.fixed_operations);
    match_uniforms(stages, language);
    link_varyings(vertex, fragment, language, options);
    for (Stage& stage : stages)
        prepare(stage);

    auto program = std::make_unique<Program>();
    if (vertex)
        assign_attributes(*vertex->shader, options, *program);
    lay_out_uniforms(stages, options, *program);
    for (Stage& stage : stages) {
        compiler::dump(*stage.shader, "after linking");
        program->shaders.push_back(std::move(stage.shader));
    }
    return program;
}

} // namespace

void fail(const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    LinkError error = {vstrprintf(format, arguments)};
    va_end(arguments);
    throw error;
}

std::unique_ptr<Program> link(std::span<const glsl::Unit* const> units, const Options& options,
                              std::string& log) {
    const DefaultFloatMode float_mode;
    try {
        return link_or_throw(units, options);
    } catch (const LinkError& error) {
        log += "error: " + error.message + "\n";
        return nullptr;
    }
}

} // namespace tepui::linker
