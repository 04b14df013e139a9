#include "drivers/freedreno/compiler/interface.h"

#include "drivers/gpu_base/compile_error.h"
#include "util/log.h"

namespace tepui::freedreno {

using ir::Builtin;
using ir::builtin_location;
using ir::ResourceKind;

namespace {

constexpr uint32_t kMostGroups = 32;

bool is_same(const compiler::ResourceUsage& used, ResourceKind kind, uint32_t set, uint32_t binding,
             uint32_t count) {
    return used.kind == kind && used.set == set && used.binding == binding && used.count == count;
}

} // namespace

DescriptorTable::DescriptorTable(const vulkan_tier::LinkedProgram& program) {
    for (ir::Stage stage : {ir::Stage::Fragment, ir::Stage::Vertex, ir::Stage::Compute}) {
        for (const compiler::ResourceUsage& used : program[stage].usage.resources) {
            const auto names_it = [&](const Range& range) {
                return is_same(range.resource, used.kind, used.set, used.binding, used.count);
            };
            if (std::ranges::none_of(ranges, names_it))
                ranges.push_back(
                    {used, 0, program.descriptor_index({.set = used.set, .binding = used.binding})});
        }
    }
    // A lookup can name only the first entries by number.
    std::ranges::stable_partition(ranges, [](const Range& range) {
        return range.resource.kind == ResourceKind::Texture || range.resource.kind == ResourceKind::Sampler;
    });
    for (Range& range : ranges) {
        range.first = resource_entries_;
        resource_entries_ += range.resource.count * entries_of(range.resource.kind);
    }
    const auto note_rectangle = [&](const ir::Instr* instr) {
        if (instr->op != ir::Op::tex_sample && instr->op != ir::Op::tex_gather)
            return;
        const ir::ImageOp& lookup = *instr->as<ir::ImageOp>();
        const uint32_t first = first_entry(lookup.get(ir::ImageSource::Image)->as<ir::Intrinsic>()->imm);
        std::ranges::find(ranges, first, &Range::first)->is_rectangle |=
            lookup.image.shape.dim == ir::Dim::Rect;
    };
    for (ir::Stage stage : {ir::Stage::Fragment, ir::Stage::Vertex, ir::Stage::Compute}) {
        if (program[stage].shader)
            ir::for_each_instr(program[stage].shader->entry->body, note_rectangle);
    }
}

uint32_t DescriptorTable::entries_of(ResourceKind kind) {
    return kind == ResourceKind::StorageBuffer || kind == ResourceKind::Sampler ? 1 : 2;
}

uint32_t DescriptorTable::first_entry(const ir::Immediates& resource) const {
    return std::ranges::find_if(ranges,
                                [&](const Range& range) {
                                    return is_same(range.resource, resource.resource, resource.set,
                                                   resource.binding, resource.count);
                                })
        ->first;
}

VertexLayout::VertexLayout(const vulkan_tier::LinkedProgram& program)
    : written_(program[ir::Stage::Vertex].usage) {
    if (!program[ir::Stage::Vertex].shader)
        return;
    const compiler::ShaderUsage& read = program[ir::Stage::Fragment].usage;
    for (const compiler::IoUsage& input : read.inputs) {
        if (find(input.location, input.component) == kNoPlace)
            words[append(input.location, input.component)].is_flat =
                input.interpolation == ir::Interpolation::Flat;
    }
    if (read.system_values.has(Builtin::PointCoord)) {
        point_coordinates = append(builtin_location(Builtin::PointCoord), 0);
        append(builtin_location(Builtin::PointCoord), 1);
    }
    varyings = words.size();
    close_groups();
    position = words.size();
    for (uint32_t axis = 0; axis < 4; ++axis)
        append(builtin_location(Builtin::Position), axis);
    close_groups();
    add_distances();
    if (written_.output_mask(builtin_location(Builtin::PointSize)))
        point_size = append(builtin_location(Builtin::PointSize), 0);
    if (written_.output_mask(builtin_location(Builtin::Layer)))
        layer = append(builtin_location(Builtin::Layer), 0);
    add_captures(*program[ir::Stage::Vertex].shader);
    close_groups();
    if (words.size() > kVertexWords || groups.size() > kMostGroups)
        throw gpu_base::CompileError{
            strprintf("a vertex needs %zu words, and the GPU has %u", words.size(), kVertexWords)};
}

uint32_t VertexLayout::find(uint32_t location, uint32_t component) const {
    const auto found = std::ranges::find_if(
        words, [&](const Word& word) { return word.location == location && word.component == component; });
    return found == words.end() ? kNoPlace : found - words.begin();
}

uint32_t VertexLayout::append(uint32_t location, uint32_t component) {
    words.push_back({location, static_cast<uint8_t>(component), false,
                     (written_.output_mask(location) >> component & 1) != 0});
    return words.size() - 1;
}

void VertexLayout::close_groups() {
    while (grouped_ < words.size()) {
        const uint32_t count = std::min<uint32_t>(4, words.size() - grouped_);
        if (std::ranges::any_of(std::span(words).subspan(grouped_, count), &Word::is_written))
            groups.push_back({grouped_, count});
        grouped_ += count;
    }
}

// The hardware has eight, each of which clips or culls.
void VertexLayout::add_distances() {
    const uint32_t first = words.size();
    for (const auto& [builtin, mask] :
         {std::pair(Builtin::ClipDistance, &clip_mask), {Builtin::CullDistance, &cull_mask}}) {
        const uint32_t location = builtin_location(builtin);
        const unsigned used = written_.output_mask(location) | written_.output_mask(location + 1) << 4;
        *mask = used << (words.size() - first);
        for (uint32_t index = 0; used >> index; ++index)
            append(location + index / 4, index % 4);
    }
    if (words.size() > first)
        distances = first;
}

// A word goes to one place, so what is captured twice is written twice.
void VertexLayout::add_captures(const ir::Shader& shader) {
    for (const ir::Capture& capture : shader.captures) {
        for (uint32_t index = 0; index < capture.count; ++index) {
            const uint32_t location = capture.location + (capture.component + index) / 4;
            const uint32_t component = (capture.component + index) % 4;
            if (!(written_.output_mask(location) >> component & 1))
                continue;
            uint32_t place = find(location, component);
            if (place == kNoPlace || words[place].capture)
                place = append(location, component);
            words[place].capture = &capture;
            words[place].captured_word = capture.offset / 4 + index;
        }
    }
}

} // namespace tepui::freedreno
