#include "linker/varyings.h"

#include "compiler/glsl/sema/types.h"
#include "linker/declarations.h"
#include "linker/link_error.h"
#include "linker/locations.h"
#include "linker/parts.h"
#include "util/log.h"

#include <algorithm>

namespace tepui::linker {

namespace {

using ir::Builtin;
using ir::Mode;

// The last desktop versions in which an input that is read must be written and not only declared, and in
// which each qualifier must be the same at both ends.
constexpr unsigned kMustWriteVersion = 120;
constexpr unsigned kSameCentroidVersion = 120;
constexpr unsigned kSameSampleVersion = 410;
constexpr unsigned kSameInvarianceVersion = 410;
constexpr unsigned kSameInterpolationVersion = 430;
// The first in which built-in varyings are members of a block.
constexpr unsigned kBuiltinBlockVersion = 150;

// The fragment inputs that outputs of other names feed.
constexpr struct {
    const char* input;
    const char* front;
    const char* back;
} kColors[] = {
    {"gl_Color", "gl_FrontColor", "gl_BackColor"},
    {"gl_SecondaryColor", "gl_FrontSecondaryColor", "gl_BackSecondaryColor"},
};

// GLSL ES 1.00, 4.6.4: the first may be invariant only if the second is.
constexpr struct {
    Builtin input;
    Builtin output;
    const char* output_name;
} kInvariantSources[] = {
    {Builtin::FragCoord, Builtin::Position, "gl_Position"},
    {Builtin::PointCoord, Builtin::PointSize, "gl_PointSize"},
};

std::string_view output_name(const ir::Variable& input) {
    for (const auto& color : kColors) {
        if (input.name == color.input)
            return color.front;
    }
    return input.name;
}

std::vector<ir::Variable*> varyings_of(const ir::Shader& shader, Mode mode) {
    std::vector<ir::Variable*> varyings;
    for (const auto& variable : shader.variables) {
        if (variable->mode == mode && variable->builtin == Builtin::None)
            varyings.push_back(variable.get());
    }
    return varyings;
}

void check_builtin_invariance(const Stage& producer, const Stage& consumer) {
    for (const auto& rule : kInvariantSources) {
        const ir::Variable* input = consumer.shader->find_builtin(Mode::system_value, rule.input);
        const ir::Variable* output = producer.shader->find_builtin(Mode::shader_out, rule.output);
        if (input && input->invariant && !producer.invariant_outputs && !(output && output->invariant))
            fail("%s is invariant, but %s is not", input->name.c_str(), rule.output_name);
    }
}

void check_color_interpolation(const Stage& producer, const Stage& consumer) {
    for (const auto& color : kColors) {
        const ir::Variable* input = consumer.find(Mode::shader_in, color.input);
        for (const char* name : {color.front, color.back}) {
            if (input && input->static_use && producer.writes(name) &&
                producer.find(Mode::shader_out, name)->interpolation != input->interpolation)
                fail("%s and %s have different interpolation qualifiers", name, color.input);
        }
    }
}

void check_qualifiers(const ir::Variable& output, const ir::Variable& input, bool all_invariant,
                      Language language) {
    const char* name = input.name.c_str();
    const auto is_up_to = [&](unsigned desktop, unsigned es) {
        return language.version <= (language.es ? es : desktop);
    };
    if (input.patch != output.patch)
        fail("varying '%s' is 'patch' in one stage and not in the other", name);
    if (input.invariant != output.invariant && !(input.invariant && all_invariant) &&
        is_up_to(kSameInvarianceVersion, 100))
        fail("varying '%s' is invariant in one stage and not in the other", name);
    if (language.workarounds.has(glsl::Workaround::InterpolationMismatch))
        return;
    const bool is_per_sample = std::max(input.sampling, output.sampling) == ir::Sampling::Sample;
    if ((input.sampling != output.sampling &&
         is_up_to(is_per_sample ? kSameSampleVersion : kSameCentroidVersion, 0)) ||
        (input.interpolation != output.interpolation && is_up_to(kSameInterpolationVersion, UINT32_MAX)))
        fail("varying '%s' has different interpolation qualifiers in the two stages", name);
}

// Apart from their names.
bool are_structs_alike(const ir::Type* first, const ir::Type* second) {
    const ir::Type& element = *first->without_arrays();
    return element.is_struct() &&
           same_type(
               glsl::inside_arrays(first, ir::struct_type(second->without_arrays()->name, element.members)),
               second);
}

void check_source(const Stage& producer, const Stage& consumer, Varying varying, Language language) {
    ir::Variable& input = *varying.input;
    if (!varying.output) {
        if (input.static_use) {
            fail("the %s shader reads varying '%s', which the %s shader does not declare", consumer.name(),
                 input.name.c_str(), producer.name());
        }
        return;
    }
    ir::Variable& output = *varying.output;
    check_qualifiers(output, input, producer.invariant_outputs, language);
    if (consumer.is(ir::Stage::Fragment) && input.static_use && producer.layout_of(output).stream)
        fail("the fragment shader reads '%s', which is not of stream 0", output.name.c_str());
    if (input.location >= 0 && !language.es &&
        are_structs_alike(producer.vertex_type(output), consumer.vertex_type(input)))
        return;
    // The members of blocks get their sizes within each stage.
    const auto declaration = [](const Stage& stage, const ir::Variable& variable) {
        const bool may_grow = !stage.is_per_vertex(variable) && !is_block_member(variable);
        return Declaration{variable, may_grow && stage.implicitly_sized.contains(&variable),
                           stage.vertex_type(variable)};
    };
    const ir::Type* type = common_type(declaration(producer, output), declaration(consumer, input));
    if (!same_type(type, producer.vertex_type(output)))
        producer.set_vertex_type(output, type);
    if (!same_type(type, consumer.vertex_type(input)))
        consumer.set_vertex_type(input, type);
    if (input.static_use && !language.es && language.version <= kMustWriteVersion &&
        !producer.written_outputs.contains(&output)) {
        fail("the %s shader reads varying '%s', which the %s shader does not write", consumer.name(),
             input.name.c_str(), producer.name());
    }
}

void match_blocks(const Stage& producer, const Stage& consumer) {
    for (const glsl::Block& input : consumer.blocks) {
        const glsl::Block* output = producer.find_block(Mode::shader_out, input.name);
        if (input.mode == Mode::shader_in && output)
            match_block_members(*output, input);
    }
}

void match_interface(Stage& producer, Stage& consumer, Language language,
                     std::span<const CapturedRange> captures) {
    if (language.es)
        check_builtin_invariance(producer, consumer);
    if (!language.workarounds.has(glsl::Workaround::InterpolationMismatch))
        check_color_interpolation(producer, consumer);
    match_blocks(producer, consumer);
    for (const Varying& varying : pair_varyings(*producer.shader, consumer.shader.get())) {
        // Fixed-function state decides later whether the compatibility outputs are read.
        if (is_builtin_name(varying.variable().name) || language.spirv)
            continue;
        if (varying.input)
            check_source(producer, consumer, varying, language);
        if (varying.input && varying.input->static_use)
            continue;
        if (varying.input)
            make_temporary(*varying.input);
        // The invocations of a control shader can read each other's outputs.
        if (varying.output && !is_captured(*varying.output, captures) &&
            !(producer.is(ir::Stage::TessControl) && varying.output->static_use))
            make_temporary(*varying.output);
    }
}

// GLSL 1.50, 7.1, with ARB_separate_shader_objects.
void check_builtin_block(const Stage& stage, Mode mode) {
    if (const ir::Variable* member = find_builtin_block_use(*stage.shader, mode);
        member && !stage.find_block(mode, kPerVertex))
        fail("the %s shader of a separable program uses %s without redeclaring gl_PerVertex", stage.name(),
             member->name.c_str());
}

// Compilers to SPIR-V give outputs that are only captured any location, even one that is taken.
void keep_only_captured(Stage& stage) {
    for (ir::Variable* output : varyings_of(*stage.shader, Mode::shader_out)) {
        if (stage.layout_of(*output).xfb_offset < 0)
            make_temporary(*output);
    }
}

void check_chosen_locations(const Stage& stage, Mode mode, Language language, const glsl::Limits& limits) {
    LocationTable table(stage.title() + (mode == Mode::shader_in ? " input" : " output"),
                        limits.varying_components / kLocationWords);
    for (const ir::Variable* variable : varyings_of(*stage.shader, mode)) {
        if (variable->location >= 0 && (variable->static_use || !language.spirv))
            table.claim(*variable, *stage.vertex_type(*variable));
    }
}

void check_components(const Stage& stage, Mode mode, const glsl::Limits& limits) {
    uint64_t of_vertex = 0;
    uint64_t of_patch = 0;
    for (const ir::Variable* variable : varyings_of(*stage.shader, mode)) {
        if (variable->static_use && !is_builtin_name(variable->name))
            (variable->patch ? of_patch : of_vertex) += word_count(*stage.vertex_type(*variable));
    }
    check_limit(stage.title(), of_vertex, "varying components", limits.varying_components);
    check_limit(stage.title(), of_patch, "patch components", limits.patch_components);
}

// How many members of its block come before the variable; 0 outside a block.
size_t place_in_block(const ir::Shader& shader, const ir::Variable& variable) {
    const size_t dot = variable.name.find('.');
    size_t place = 0;
    for (const ir::Variable* other : varyings_of(shader, variable.mode)) {
        if (other == &variable || dot == std::string::npos)
            break;
        place += other->name.starts_with(variable.name.substr(0, dot + 1));
    }
    return place;
}

bool is_exact_match(const ir::Shader& producer, const ir::Variable& output, const ir::Shader& consumer,
                    const ir::Variable& input) {
    return vertex_type(producer.stage, output) == vertex_type(consumer.stage, input) &&
           output.location == input.location && output.patch == input.patch &&
           output.precision == input.precision && output.interpolation == input.interpolation &&
           place_in_block(producer, output) == place_in_block(consumer, input);
}

} // namespace

std::vector<Varying> pair_varyings(const ir::Shader& producer, const ir::Shader* consumer) {
    std::vector<Varying> varyings;
    std::unordered_map<std::string_view, size_t> by_name;
    std::map<std::pair<int32_t, uint8_t>, size_t> by_location;
    for (ir::Variable* output : varyings_of(producer, Mode::shader_out)) {
        by_name[output->name] = varyings.size();
        if (output->location >= 0)
            by_location[{output->location, output->component}] = varyings.size();
        varyings.push_back({.output = output});
    }
    const auto pair = [&](ir::Variable* input, const auto& outputs, const auto& key) {
        const auto found = outputs.find(key);
        if (found == outputs.end() || varyings[found->second].input)
            varyings.push_back({.input = input});
        else
            varyings[found->second].input = input;
    };
    for (ir::Variable* input :
         consumer ? varyings_of(*consumer, Mode::shader_in) : std::vector<ir::Variable*>()) {
        if (input->location >= 0)
            pair(input, by_location, std::pair(input->location, input->component));
        else
            pair(input, by_name, output_name(*input));
    }
    return varyings;
}

bool is_captured(const ir::Variable& output, std::span<const CapturedRange> captures) {
    return std::ranges::count(captures, output.name, &CapturedRange::output);
}

void match_varyings(Stages& stages, Language language, const glsl::Limits& limits, const Program& program) {
    const Stage* capturing = last_before_raster(stages);
    if (language.spirv && !program.separable && !program.captures.empty() && capturing == &stages.back())
        keep_only_captured(stages.back());
    for (const Stage& stage : stages) {
        if (!stage.is(ir::Stage::Vertex))
            check_chosen_locations(stage, Mode::shader_in, language, limits);
        if (!stage.is(ir::Stage::Fragment))
            check_chosen_locations(stage, Mode::shader_out, language, limits);
    }
    for (size_t index = 1; index < stages.size(); ++index) {
        Stage& producer = stages[index - 1];
        if (program.separable && !language.es && !language.spirv &&
            language.version >= kBuiltinBlockVersion && !stages[index].is(ir::Stage::Fragment)) {
            check_builtin_block(producer, Mode::shader_out);
            check_builtin_block(stages[index], Mode::shader_in);
        }
        match_interface(producer, stages[index], language,
                        &producer == capturing ? program.captures : std::span<const CapturedRange>());
    }
    for (const Stage& stage : stages) {
        if (!stage.is(ir::Stage::Vertex))
            check_components(stage, Mode::shader_in, limits);
        if (!stage.is(ir::Stage::Fragment) && (program.separable || &stage != &stages.back()))
            check_components(stage, Mode::shader_out, limits);
    }
}

std::string find_inexact_match(const ir::Shader& producer, const ir::Shader& consumer) {
    for (const auto [output, input] : pair_varyings(producer, &consumer)) {
        const std::string& name = (output ? output : input)->name;
        if (is_builtin_name(name) || (output && input && is_exact_match(producer, *output, consumer, *input)))
            continue;
        return strprintf("varying '%s' is not declared alike in the %s and %s shaders", name.c_str(),
                         ir::stage_name(producer.stage).data(), ir::stage_name(consumer.stage).data());
    }
    return {};
}

} // namespace tepui::linker
