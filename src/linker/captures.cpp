#include "linker/captures.h"

#include "compiler/glsl/sema/types.h"
#include "linker/link_error.h"
#include "linker/parts.h"
#include "linker/resource_names.h"
#include "util/bits.h"

#include <algorithm>

namespace tepui::linker {

namespace {

using ir::Mode;

// A leaf of an output.
struct Candidate {
    const ir::Variable* output = nullptr;
    Part leaf;
    uint32_t instance = 0; // in an array of blocks
};

uint32_t capture_alignment(const ir::Type* type) {
    return type->bit_size == 64 ? 2 * kWordBytes : kWordBytes;
}

// "Block.member" is in the variable the other way round from "Block[1].member".
void add_candidates(const ir::Variable& output, const Part& part, const ir::Type* instance,
                    std::string_view member, std::vector<Candidate>& candidates) {
    if (instance && instance->is_array()) {
        return for_each_child(part, false, [&](Part& child) {
            add_candidates(output, child, instance->element, member, candidates);
        });
    }
    Part whole = part;
    whole.name += member;
    for_each_leaf(whole, false, [&](const Part& leaf) {
        candidates.push_back({&output, leaf, part.flat_index});
    });
}

std::vector<Candidate> find_candidates(const Stage& stage, const ir::Variable& output) {
    std::vector<Candidate> candidates;
    const glsl::Block* block = is_builtin_name(output.name) ? nullptr : stage.block_of(output);
    const std::string_view member = block ? std::string_view(output.name).substr(block->name.size()) : "";
    if (!block)
        add_candidates(output, {.name = output.name, .type = output.type}, nullptr, "", candidates);
    else if (block->instance_name.empty())
        add_candidates(output, {.type = output.type}, nullptr, member.substr(1), candidates);
    else
        add_candidates(output, {.name = block->name, .type = output.type}, block->type, member, candidates);
    return candidates;
}

// Every shader has these two, whether or not it names them.
void declare_position_and_size(Stage& stage, const Options& options) {
    constexpr struct {
        const char* name;
        ir::Builtin builtin;
        unsigned components;
    } kOutputs[] = {{"gl_Position", ir::Builtin::Position, 4}, {"gl_PointSize", ir::Builtin::PointSize, 1}};
    for (const auto& [name, builtin, components] : kOutputs) {
        if (std::ranges::count(options.captured_names, name) && !stage.find(Mode::shader_out, name))
            stage.shader->add_variable(Mode::shader_out, glsl::float_type(components), name)->builtin =
                builtin;
    }
}

class CaptureLinker {
public:
    CaptureLinker(const Stage& stage, const glsl::Limits& limits, Program& program)
        : stage_(stage), limits_(limits), program_(program),
          varyings_(program.list(Interface::CapturedVarying)) {}

    void capture_qualified() {
        for (const ir::Variable* output : stage_.variables(Mode::shader_out)) {
            if (const glsl::VariableLayout layout = stage_.layout_of(*output); layout.xfb_offset >= 0)
                add_qualified(*output, layout);
        }
        std::ranges::stable_sort(
            varyings_, {}, [](const Resource& varying) { return std::pair(varying.buffer, varying.offset); });
        for (auto& [index, buffer] : buffers_)
            settle_stride(index, buffer);
        finish();
    }

    void capture_named(const Options& options) {
        for (const ir::Variable* output : stage_.variables(Mode::shader_out)) {
            for (Candidate& candidate : find_candidates(stage_, *output))
                candidates_[candidate.leaf.name] = std::move(candidate);
        }
        uint32_t index = 0;
        for (const std::string& name : options.captured_names) {
            if (name == kNextBuffer) {
                varyings_.push_back({.name = name, .count = 0});
                ++index;
            } else if (const uint32_t components = skipped_components(name)) {
                uint32_t& end = buffer(index).end;
                varyings_.push_back({.name = name, .count = components});
                end += components * kWordBytes;
            } else {
                add_named(name, index);
                if (!options.interleaved_capture)
                    check_limit("varying '" + name + "'", buffer(index++).end / kWordBytes, "components",
                                kMaxSeparateCaptureComponents);
            }
        }
        finish();
    }

private:
    struct Buffer {
        uint32_t end = 0; // and later the stride
        uint32_t alignment = kWordBytes;
        std::optional<uint32_t> stream;
    };

    Buffer& buffer(uint32_t index) {
        check_limit("program", uint64_t{index} + 1, "transform feedback buffers", limits_.xfb_buffers);
        return buffers_[index];
    }

    // Returns the offset of its end.
    uint32_t add(const Candidate& candidate, Resource varying, uint32_t first_element) {
        const uint64_t end =
            varying.offset + uint64_t{varying.count} * element_size(*varying.type) * kWordBytes;
        check_limit("program", end / kWordBytes, "components of a transform feedback buffer",
                    limits_.xfb_interleaved_components);
        Buffer& target = buffer(varying.buffer);
        const uint32_t stream = stage_.layout_of(*candidate.output).stream;
        if (target.stream.value_or(stream) != stream)
            fail("'%s' is of another stream than the rest of its buffer", varying.name.c_str());
        target = {std::max<uint32_t>(target.end, end),
                  std::max(target.alignment, capture_alignment(varying.type)), stream};
        const uint32_t scalars = varying.type->scalar_count();
        program_.captures.push_back({.output = candidate.output->name,
                                     .first_scalar = candidate.leaf.scalar + first_element * scalars,
                                     .scalar_count = varying.count * scalars,
                                     .offset = static_cast<uint32_t>(varying.offset),
                                     .buffer = static_cast<uint8_t>(varying.buffer),
                                     .stream = static_cast<uint8_t>(stream)});
        varyings_.push_back(std::move(varying));
        return end;
    }

    void add_named(const std::string& name, uint32_t buffer_index) {
        std::string_view base = name;
        const uint32_t element = candidates_.contains(name) ? 0 : take_subscript(base).value_or(0);
        const bool is_element = base != name;
        const auto found = candidates_.find(std::string(base));
        if (found == candidates_.end())
            fail("'%s' is to be captured, but is no output of the %s shader", name.c_str(), stage_.name());
        Resource varying = describe_leaf(found->second.leaf);
        if (is_element && (!varying.is_array || element >= varying.count))
            fail("'%s' is to be captured, but there is no such element", name.c_str());
        varying.name = name;
        varying.count = is_element ? 1 : varying.count;
        varying.buffer = buffer_index;
        varying.offset = buffer(buffer_index).end;
        add(found->second, std::move(varying), element);

        const CapturedRange& added = program_.captures.back();
        for (const CapturedRange& other : program_.captures) {
            if (&other != &added && other.output == added.output &&
                other.first_scalar < added.first_scalar + added.scalar_count &&
                added.first_scalar < other.first_scalar + other.scalar_count)
                fail("'%s' is to be captured more than once", name.c_str());
        }
    }

    // The blocks of an array go to consecutive buffers.
    void add_qualified(const ir::Variable& output, const glsl::VariableLayout& layout) {
        uint32_t offset = 0;
        std::optional<uint32_t> instance;
        for (const Candidate& candidate : find_candidates(stage_, output)) {
            if (std::exchange(instance, candidate.instance) != candidate.instance)
                offset = layout.xfb_offset;
            Resource varying = describe_leaf(candidate.leaf);
            varying.name = candidate.leaf.name;
            varying.buffer = layout.xfb_buffer + candidate.instance;
            varying.offset = align_up(offset, capture_alignment(varying.type));
            offset = add(candidate, std::move(varying), 0);
        }
    }

    void settle_stride(uint32_t index, Buffer& target) const {
        uint32_t end = 0;
        for (const Resource& varying : varyings_) {
            if (std::cmp_not_equal(varying.buffer, index))
                continue;
            if (std::cmp_less(varying.offset, end))
                fail("'%s' overlaps another output in transform feedback buffer %u", varying.name.c_str(),
                     index);
            end = varying.offset + varying.count * element_size(*varying.type) * kWordBytes;
        }
        const auto declared = stage_.layout.xfb_strides.find(index);
        target.end =
            declared == stage_.layout.xfb_strides.end() ? align_up(end, target.alignment) : declared->second;
        if (target.end < end)
            fail("the outputs of buffer %u take %u bytes, more than its xfb_stride", index, end);
        if (target.end % target.alignment)
            fail("the xfb_stride of buffer %u must be a multiple of %u", index, target.alignment);
    }

    // The varyings' `buffer` turns from a binding point into an index of the list.
    void finish() {
        std::vector<Resource>& list = program_.list(Interface::CaptureBuffer);
        for (const auto& [index, target] : buffers_) {
            check_limit("program", target.end / kWordBytes, "components of a transform feedback buffer",
                        limits_.xfb_interleaved_components);
            list.push_back({.location = static_cast<int32_t>(index),
                            .storage = target.stream.value_or(0),
                            .size = target.end});
        }
        for (uint32_t index = 0; index < varyings_.size(); ++index) {
            int32_t& buffer_index = varyings_[index].buffer;
            if (buffer_index < 0)
                continue;
            buffer_index = std::ranges::find(list, buffer_index, &Resource::location) - list.begin();
            list[buffer_index].members.push_back(index);
        }
        for (CapturedRange& range : program_.captures)
            range.stride = buffers_[range.buffer].end;
    }

    const Stage& stage_;
    const glsl::Limits& limits_;
    Program& program_;
    std::vector<Resource>& varyings_;
    std::map<std::string, Candidate> candidates_;
    std::map<uint32_t, Buffer> buffers_;
};

bool has_xfb_qualifiers(const Stage& stage) {
    return !stage.layout.xfb_strides.empty() ||
           std::ranges::any_of(stage.variable_layouts,
                               [](const auto& entry) { return entry.second.xfb_offset >= 0; });
}

} // namespace

void link_captures(Stage* stage, const Options& options, const glsl::Limits& limits, Program& program) {
    program.interleaved_capture = options.interleaved_capture;
    if (stage && has_xfb_qualifiers(*stage))
        return CaptureLinker(*stage, limits, program).capture_qualified();
    if (options.captured_names.empty() || options.by_location)
        return;
    if (!stage)
        fail("varyings are to be captured, but there is no vertex, evaluation or geometry shader");
    declare_position_and_size(*stage, options);
    CaptureLinker(*stage, limits, program).capture_named(options);
}

} // namespace tepui::linker
