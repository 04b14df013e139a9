#include "linker/fragment_outputs.h"

#include "linker/link_error.h"
#include "linker/locations.h"

#include <algorithm>

namespace tepui::linker {

namespace {

void apply_binding(ir::Variable& output, const Options& options) {
    for (const std::string& name : {output.name, output.name + "[0]"}) {
        const auto bound = options.output_bindings.find(name);
        if (output.location < 0 && bound != options.output_bindings.end()) {
            output.location = bound->second.location;
            output.blend_index = bound->second.blend_index;
        }
    }
}

void check_ways_of_writing(const Stage& fragment, std::span<ir::Variable* const> own_outputs) {
    const bool writes_color = fragment.writes("gl_FragColor");
    const bool writes_data = fragment.writes("gl_FragData");
    if (writes_color && writes_data)
        fail("the fragment shader writes both gl_FragColor and gl_FragData");
    for (const ir::Variable* output : own_outputs) {
        if ((writes_color || writes_data) && fragment.written_outputs.contains(output))
            fail("the fragment shader writes both '%s' and a built-in colour", output->name.c_str());
    }
}

} // namespace

void assign_fragment_outputs(Stage& fragment, Language language, const Options& options,
                             const glsl::Limits& limits) {
    std::vector<ir::Variable*> outputs = fragment.variables(ir::Mode::shader_out);
    std::erase_if(outputs, [](const ir::Variable* output) {
        return output->builtin != ir::Builtin::None || is_builtin_name(output->name);
    });
    check_ways_of_writing(fragment, outputs);
    for (ir::Variable* output : outputs)
        apply_binding(*output, options);

    // By blend index.
    LocationTable tables[] = {LocationTable("fragment output", limits.draw_buffers),
                              LocationTable("second fragment output", limits.dual_source_draw_buffers)};
    for (const ir::Variable* output : outputs) {
        if (output->location >= 0)
            tables[output->blend_index].claim(*output, *output->type);
        else if (language.es && outputs.size() > 1)
            fail("fragment output '%s' needs a location, as there are several", output->name.c_str());
    }
    for (ir::Variable* output : outputs) {
        if (output->location >= 0)
            continue;
        if (!output->static_use) {
            make_temporary(*output);
            continue;
        }
        output->location = tables[0].find_free(*output);
        tables[0].claim(*output, *output->type);
    }
}

} // namespace tepui::linker
