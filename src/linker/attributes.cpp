#include "linker/attributes.h"

#include "linker/link_error.h"
#include "util/bits.h"

#include <algorithm>

namespace tepui::linker {

namespace {

uint32_t location_mask(const ir::Variable& input, uint32_t location) {
    return low_bits(input.type->location_count()) << location;
}

bool fits(const ir::Variable& input, uint64_t location, uint32_t limit) {
    return location + input.type->location_count() <= limit;
}

// Applies a layout qualifier or a binding. Such locations may alias.
void place_if_chosen(ir::Variable& input, const AttributeBindings& bindings, uint32_t limit) {
    if (const auto bound = bindings.find(input.name); input.location < 0 && bound != bindings.end())
        input.location = bound->second;
    if (input.location >= 0 && !is_builtin_name(input.name) && !fits(input, input.location, limit)) {
        fail("attribute '%s' at location %d goes past the last location, %u", input.name.c_str(),
             input.location, limit - 1);
    }
}

uint32_t first_free_location(const ir::Variable& input, uint32_t used, uint32_t limit) {
    for (uint32_t location = 0; fits(input, location, limit); ++location) {
        if (!(used & location_mask(input, location)))
            return location;
    }
    fail("there is no room for attribute '%s' in the %u locations of GL_MAX_VERTEX_ATTRIBS",
         input.name.c_str(), limit);
}

} // namespace

void assign_attributes(ir::Shader& shader, const Options& options, Program& program) {
    const uint32_t limit = options.limits.vertex_attribs;
    std::vector<ir::Variable*> inputs;
    for (const auto& variable : shader.variables) {
        if (variable->mode == ir::Mode::shader_in)
            inputs.push_back(variable.get());
    }

    std::vector<ir::Variable*> unplaced;
    for (ir::Variable* input : inputs) {
        place_if_chosen(*input, options.attribute_bindings, limit);
        if (input->location < 0)
            unplaced.push_back(input);
        else
            program.attribute_mask |= location_mask(*input, input->location);
    }
    // Matrices need runs of locations, so they choose first.
    std::ranges::stable_sort(unplaced, std::greater(),
                             [](const ir::Variable* input) { return input->type->location_count(); });
    for (ir::Variable* input : unplaced) {
        input->location = first_free_location(*input, program.attribute_mask, limit);
        program.attribute_mask |= location_mask(*input, input->location);
    }

    for (const ir::Variable* input : inputs)
        program.attributes.push_back({input->name, input->type, static_cast<uint32_t>(input->location)});
}

} // namespace tepui::linker
