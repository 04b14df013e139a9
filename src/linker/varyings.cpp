#include "linker/varyings.h"

#include "linker/declarations.h"
#include "linker/link_error.h"
#include "linker/varying_packing.h"

#include <algorithm>
#include <unordered_map>

namespace tepui::linker {

namespace {

using ir::Builtin;
using ir::Mode;

// Up to this desktop version, an input that is read must be written, and not only declared.
constexpr unsigned kMustWriteVersion = 120;

// The fragment inputs that an output of another name feeds.
constexpr std::pair<std::string_view, std::string_view> kRenamedInputs[] = {
    {"gl_Color", "gl_FrontColor"},
    {"gl_SecondaryColor", "gl_FrontSecondaryColor"},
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
    for (const auto& [name, source] : kRenamedInputs) {
        if (input.name == name)
            return source;
    }
    return input.name;
}

std::vector<ir::Variable*> varyings_of(const Stage* stage, Mode mode) {
    std::vector<ir::Variable*> varyings;
    if (!stage)
        return varyings;
    for (const auto& variable : stage->shader->variables) {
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

class VaryingMatcher {
public:
    VaryingMatcher(Stage* producer, Stage* consumer, Language language, bool checks_sources)
        : producer_(producer), consumer_(consumer), language_(language), checks_sources_(checks_sources) {}

    std::vector<Varying> match() {
        const std::vector<ir::Variable*> outputs = varyings_of(producer_, Mode::shader_out);
        for (ir::Variable* output : outputs)
            unread_[output->name] = output;
        for (ir::Variable* input : varyings_of(consumer_, Mode::shader_in))
            match_input(*input);
        for (ir::Variable* output : outputs) {
            if (!unread_.contains(output->name))
                continue;
            // Fixed-function state decides later whether the compatibility outputs are read.
            if (is_builtin_name(output->name))
                varyings_.push_back({.output = output});
            else
                output->mode = Mode::shader_temp;
        }
        return std::move(varyings_);
    }

private:
    void match_input(ir::Variable& input) {
        const auto found = unread_.find(output_name(input));
        ir::Variable* output = found == unread_.end() ? nullptr : found->second;
        if (is_builtin_name(input.name)) {
            // Each stage may give gl_TexCoord a size of its own.
            if (output)
                input.type = output->type = common_type({*output, true}, {input, true});
        } else if (checks_sources_) {
            check_source(output, input);
        }
        if (!input.static_use) {
            input.mode = Mode::shader_temp;
            return;
        }
        if (output)
            unread_.erase(found);
        varyings_.push_back({.output = output, .input = &input});
    }

    void check_source(ir::Variable* output, ir::Variable& input) const {
        const char* name = input.name.c_str();
        if (!output) {
            if (input.static_use) {
                fail("the %s shader reads varying '%s', which the %s shader does not declare",
                     consumer_->name(), name, producer_->name());
            }
            return;
        }
        input.type = output->type = common_type({*output, producer_->implicitly_sized.contains(output)},
                                                {input, consumer_->implicitly_sized.contains(&input)});
        if (input.invariant != output->invariant && !(input.invariant && producer_->invariant_outputs))
            fail("varying '%s' is invariant in one stage and not in the other", name);
        if (input.sampling != output->sampling || input.interpolation != output->interpolation)
            fail("varying '%s' has different interpolation qualifiers in the two stages", name);
        if (input.static_use && !language_.es && language_.version <= kMustWriteVersion &&
            !producer_->written_outputs.contains(output)) {
            fail("the %s shader reads varying '%s', which the %s shader does not write", consumer_->name(),
                 name, producer_->name());
        }
    }

    Stage* producer_;
    Stage* consumer_;
    Language language_;
    bool checks_sources_;
    std::unordered_map<std::string_view, ir::Variable*> unread_;
    std::vector<Varying> varyings_;
};

} // namespace

void link_varyings(Stage* producer, Stage* consumer, Language language, const Options& options) {
    if (language.es)
        check_builtin_invariance(*producer, *consumer);
    std::vector<Varying> varyings =
        VaryingMatcher(producer, consumer, language, producer && !options.generated_vertex_stage).match();

    const uint32_t rows = std::min<uint32_t>(options.limits.varying_components / 4, ir::kGenericLocations);
    // Desktop GL counts components, so it must also accept what only fits in pieces.
    if (!pack_varyings(varyings, rows) &&
        (language.es || !pack_varyings_in_pieces(varyings, rows, producer, consumer)))
        fail("the varyings do not fit in the %u vectors of GL_MAX_VARYING_VECTORS", rows);
}

} // namespace tepui::linker
