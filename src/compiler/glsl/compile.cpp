#include "compiler/glsl/compile.h"

#include "compiler/glsl/parse/parser.h"
#include "util/float_mode.h"

namespace tepui::glsl {
namespace {

void check_stage(const Context& c) {
    if (c.is_stage(kGeometry))
        c.require({110, kGeometryShaders.es, kGeometryShaders.extensions}, "a geometry shader");
    if (c.is_stage(kTessellation))
        c.require(kTessellationShaders, "a tessellation shader");
    if (c.is_stage(kCompute))
        c.require(kComputeShaders, "a compute shader");
}

void translate(Source& source, Text& text, Language& language, Unit& unit) {
    Arena arena;
    NameTable names(arena);
    const Preprocessed input = preprocess(source, text, language, names, arena);

    unit.shader = std::make_unique<ir::Shader>(language.stage);
    ir::Builder builder(*unit.shader, *unit.shader->add_function("gl_initialize_globals"));
    Context c{.source = source,
              .language = language,
              .names = names,
              .arena = arena,
              .unit = unit,
              .shader = *unit.shader,
              .builder = &builder};
    unit.invariant_outputs = input.invariant_outputs;
    declare_initial_precisions(c);

    Parser parser(c, input);
    for (parser.update_extensions(); !parser.accept(TokenKind::End); parser.update_extensions()) {
        if (!parser.accept(TokenKind::Semicolon))
            parse_declaration(parser);
    }
    check_stage(c);
    finish_shader(c);
}

} // namespace

Unit compile(std::span<const std::string_view> strings, ir::Stage stage, const Options& options) {
    const DefaultFloatMode float_mode;
    Unit unit;
    Source source;
    Language language(options, stage);
    try {
        translate(source, source.add(strings, 0), language, unit);
    } catch (const CompileError& error) {
        unit = {};
        source.report(error);
    }
    unit.log = source.take_log();
    unit.version = language.version;
    unit.es = language.es;
    unit.workarounds = options.workarounds;
    return unit;
}

} // namespace tepui::glsl
