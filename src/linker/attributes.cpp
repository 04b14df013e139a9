#include "linker/attributes.h"

#include "compiler/analysis/derefs.h"
#include "linker/link_error.h"
#include "linker/parts.h"
#include "util/bits.h"

#include <algorithm>

namespace tepui::linker {

namespace {

constexpr unsigned kWideLanes = 2; // the 64-bit numbers that one of the driver's locations holds

// Each vector takes one, however large it is.
uint32_t attribute_count(const ir::Type& type) {
    const ir::Type& element = *type.without_arrays();
    return element_count(type) * (element.is_matrix() ? element.length : 1);
}

bool has_upper_halves(const ir::Variable& input) {
    return input.type->location_count() > attribute_count(*input.type);
}

uint32_t location_mask(const ir::Variable& input, uint32_t location) {
    return low_bits(attribute_count(*input.type)) << location;
}

bool fits(const ir::Variable& input, uint64_t location, uint32_t limit) {
    return location + attribute_count(*input.type) <= limit;
}

// Applies a layout qualifier or a binding.
void place_if_chosen(ir::Variable& input, const Options& options, uint32_t limit) {
    for (const std::string& name : {input.name, input.name + "[0]"}) {
        const auto bound = options.attribute_bindings.find(name);
        if (input.location < 0 && bound != options.attribute_bindings.end())
            input.location = bound->second;
    }
    if (input.location >= 0 && !is_builtin_name(input.name) && !fits(input, input.location, limit)) {
        fail("attribute '%s' at location %d goes past the last location, %u", input.name.c_str(),
             input.location, limit - 1);
    }
}

[[noreturn]] void fail_no_room(const ir::Variable& input, uint32_t limit) {
    fail("there is no room for attribute '%s' in the %u locations of GL_MAX_VERTEX_ATTRIBS",
         input.name.c_str(), limit);
}

uint32_t first_free_location(const ir::Variable& input, uint32_t used, uint32_t limit) {
    for (uint32_t location = 0; fits(input, location, limit); ++location) {
        if (!(used & location_mask(input, location)))
            return location;
    }
    fail_no_room(input, limit);
}

void list_attribute(const ir::Variable& input, Program& program) {
    int32_t location = input.location;
    for_each_leaf({.name = input.name, .type = input.type}, false, [&](const Part& leaf) {
        Resource attribute = describe_leaf(leaf);
        attribute.stages = ir::Stage::Vertex;
        attribute.component = input.component;
        attribute.location = is_builtin_name(input.name) ? -1 : location;
        attribute.location_step = attribute_count(*attribute.type);
        location += attribute_count(*leaf.type);
        program.list(Interface::Input).push_back(std::move(attribute));
    });
}

// Reads each vector in two pieces, the second from a location that no attribute has.
void split_wide_vectors(Stage& vertex, ir::Variable& input, uint32_t& used, uint32_t limit,
                        Program& program) {
    uint8_t location = input.location;
    make_temporary(input);
    ir::Builder builder = vertex.build_at_start();
    const auto read = [&](const ir::Type& type, unsigned lanes, uint32_t at) {
        ir::Variable* piece = vertex.shader->add_variable(
            ir::Mode::shader_in, ir::vector_type(type.scalar, lanes, 64), input.name);
        piece->location = at;
        return builder.load(builder.deref(piece));
    };
    compiler::for_each_vector(builder, builder.deref(&input), [&](ir::Deref* vector) {
        const uint8_t spare = std::countr_one(used);
        if (spare >= limit)
            fail_no_room(input, limit);
        used |= 1u << spare;
        program.upper_halves.push_back({spare, location});
        const ir::Type& type = *vector->type;
        builder.store(vector, builder.vec({read(type, kWideLanes, location++),
                                           read(type, type.components - kWideLanes, spare)}));
    });
    vertex.update_derefs();
}

} // namespace

void assign_attributes(Stage& vertex, Language language, const Options& options, const glsl::Limits& limits,
                       Program& program) {
    const uint32_t limit = limits.vertex_attribs;
    const bool may_alias = !language.es || language.version == 100;
    const std::vector<ir::Variable*> inputs = vertex.variables(ir::Mode::shader_in);
    uint32_t used = 0;
    std::vector<ir::Variable*> unplaced;
    for (ir::Variable* input : inputs) {
        place_if_chosen(*input, options, limit);
        if (input->location < 0)
            unplaced.push_back(input);
        else if (!may_alias && used & location_mask(*input, input->location))
            fail("attribute '%s' shares a location with another", input->name.c_str());
        else
            used |= location_mask(*input, input->location);
    }
    // Matrices need runs of locations, so they choose first.
    std::ranges::stable_sort(unplaced, std::greater(),
                             [](const ir::Variable* input) { return attribute_count(*input->type); });
    for (ir::Variable* input : unplaced) {
        input->location = first_free_location(*input, used, limit);
        used |= location_mask(*input, input->location);
    }

    for (ir::Variable* input : inputs) {
        list_attribute(*input, program);
        if (has_upper_halves(*input))
            split_wide_vectors(vertex, *input, used, limit, program);
    }
}

} // namespace tepui::linker
