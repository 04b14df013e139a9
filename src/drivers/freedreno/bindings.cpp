// What the shaders read: constants, descriptors and vertex buffers.

#include "drivers/freedreno/encoder.h"

#include "drivers/freedreno/descriptors.h"
#include "util/bits.h"

#include <cstring>

namespace tepui::freedreno {

using ir::ResourceKind;

namespace {

constexpr uint32_t kVectorBytes = 16, kEveryBase = 0x1f;

// A table's entries, and then the borders of its samplers.
class TableWriter {
public:
    explicit TableWriter(const DescriptorTable& table)
        : entries_(align_up(table.size(), kEntriesPerBorder)) {}

    void put(uint32_t entry, ResourceKind kind, DescriptorPair pair, bool is_rectangle = false) {
        if (kind == ResourceKind::Texture || kind == ResourceKind::Sampler)
            pair[1] = finish_sampler(pair[1], is_rectangle);
        entries_[entry] = pair[kind == ResourceKind::Sampler];
        if (DescriptorTable::entries_of(kind) == 2)
            entries_[entry + 1] = pair[1];
    }
    std::span<const std::byte> bytes() const { return std::as_bytes(std::span(entries_)); }

private:
    static constexpr uint32_t kEntriesPerBorder = kBorderBytes / kBindlessBytes;

    DescriptorWords finish_sampler(const DescriptorWords& kept, bool is_rectangle) {
        SamplerState state;
        std::memcpy(static_cast<void*>(&state), kept.data(), sizeof(state));
        DescriptorWords words{};
        std::ranges::copy(state.words, words.begin());
        auto sampler = unpack<SamplerDescriptor>(words.data());
        sampler.unnormalized |= is_rectangle;
        sampler.border_offset = state.has_border ? bytes().size() : 0;
        pack(sampler, words.data());
        if (!state.has_border)
            return words;
        const BorderColors forms = border_forms(state.border);
        entries_.resize(entries_.size() + kEntriesPerBorder);
        std::memcpy(&entries_[entries_.size() - kEntriesPerBorder], &forms, sizeof(forms));
        return words;
    }

    std::vector<DescriptorWords> entries_;
};

DescriptorPair bound_descriptor(const vulkan_tier::Bindings& bound, const DescriptorTable::Range& range,
                                uint32_t element) {
    const compiler::ResourceUsage& used = range.resource;
    DescriptorPair pair{};
    if (used.set == ir::kSlotSet) {
        const uint32_t slot = used.binding + element;
        return slot < hal::kMaxSlots
                   ? descriptor_pair(used.kind, bound.slots[static_cast<size_t>(used.kind)][slot])
                   : pair;
    }
    const hal::BufferRange& set = bound.sets[used.set];
    if (const uint64_t offset = (uint64_t{range.in_set} + element) * sizeof(pair);
        set.memory && offset + sizeof(pair) <= set.size)
        std::memcpy(&pair, set.memory->map() + set.offset + offset, sizeof(pair));
    return pair;
}

} // namespace

void Encoder::write_constants(Commands& commands, hal::BindPoint point, const Pipeline& pipeline) {
    const std::vector<uint8_t>& known = bindings(point).constants;
    size_t bytes =
        pipeline.any(&Binary::reads_constants_as_buffer) ? align_up(known.size(), kVectorBytes) : 0;
    for (const Pipeline::Stage& stage : pipeline.stages)
        bytes = std::max<size_t>(bytes, stage.binary.constants_start + stage.binary.constants_bytes);
    const Upload copy = upload(bytes, kPitchUnit);
    const size_t copied = std::min(bytes, known.size());
    std::fill_n(std::copy_n(known.begin(), copied, copy.data), bytes - copied, 0);
    constants_address_[static_cast<size_t>(point)] = copy.address;
    constants_bytes_[static_cast<size_t>(point)] = bytes;
    for (const Pipeline::Stage& stage : pipeline.stages)
        commands.load_constants(stage.which, kDriverConstants, copy.address + stage.binary.constants_start,
                                stage.binary.constants_bytes);
}

void Encoder::write_descriptors(Commands& commands, hal::BindPoint point, const Pipeline& pipeline) {
    const vulkan_tier::Bindings& bound = bindings(point);
    const DescriptorTable& table = static_cast<const Program*>(bound.program)->table;
    const bool has_own_entries = pipeline.any(&Binary::reads_constants_as_buffer) ||
                                 std::ranges::any_of(pipeline.stages, &Pipeline::Stage::data_bytes);
    if (table.ranges.empty() && !has_own_entries)
        return;
    TableWriter writer(table);
    for (const DescriptorTable::Range& range : table.ranges) {
        const ResourceKind kind = range.resource.kind;
        for (uint32_t element = 0; element < range.resource.count; ++element)
            writer.put(range.first + element * DescriptorTable::entries_of(kind), kind,
                       bound_descriptor(bound, range, element), range.is_rectangle);
    }
    if (has_own_entries) {
        const auto index = static_cast<size_t>(point);
        writer.put(table.constants_entry(), ResourceKind::UniformBuffer,
                   buffer_pair(constants_address_[index], constants_bytes_[index]));
        for (const Pipeline::Stage& stage : pipeline.stages)
            writer.put(table.data_entry(stage.which == ShaderStage::Fragment ? ir::Stage::Fragment
                                                                             : ir::Stage::Vertex),
                       ResourceKind::StorageBuffer, buffer_pair(stage.data_address, stage.data_bytes));
    }
    const Upload place = upload(writer.bytes().size(), kBorderBytes);
    std::ranges::copy(writer.bytes(), reinterpret_cast<std::byte*>(place.data));
    const StageRegisters& registers = registers_of(pipeline.stages.front().which);
    commands.set(registers.bindless, {kBindlessSizeCode, place.address});
    commands.set(registers.bindless_copy, {kBindlessSizeCode, place.address});
    commands.set(reg::kBorders, {place.address});
    commands.set(reg::kFragmentBorders, {place.address});
    commands.set(reg::kInvalidation, point == hal::BindPoint::Compute
                                         ? Invalidation{.compute_bindless = kEveryBase}
                                         : Invalidation{.graphics_bindless = kEveryBase});
}

// Each attribute has a buffer of its own, so that its offset can have any size.
void Encoder::write_vertex_input(Commands& commands) {
    const Ports& inputs = pipeline_->stages.front().binary.inputs;
    for (uint32_t location = 0, index = 0; location < hal::kMaxVertexAttributes; ++location) {
        if (!inputs[location].mask)
            continue;
        const hal::VertexAttribute& attribute = state.vertex_layout.attributes[location];
        const hal::VertexBuffer& buffer = state.vertex_buffers[attribute.buffer];
        const bool is_defined = attribute.format != Format::Undefined;
        const Format format = is_defined ? attribute.format : Format::R32_SFLOAT;
        const bool has_bytes = is_defined && buffer.range.memory && attribute.offset < buffer.range.size;
        const uint64_t before = uint64_t{buffer.first_vertex} * buffer.stride;
        const uint64_t bytes = has_bytes ? before + buffer.range.size - attribute.offset : 0;
        commands.set(reg::kVertexAddress[index],
                     {has_bytes ? vulkan_tier::address_of(buffer.range) + attribute.offset - before : 0});
        commands.set(reg::kVertexBytes[index],
                     {static_cast<uint32_t>(std::min<uint64_t>(bytes, UINT32_MAX))});
        commands.set(reg::kVertexStride[index], {buffer.stride});
        commands.set(reg::kAttribute[index], {.buffer = index,
                                              .per_instance = buffer.divisor != 0,
                                              .format = match(format).code,
                                              .order = match(format).order,
                                              .is_valid = true,
                                              .as_float = !describe(format).is_integer()});
        commands.set(reg::kAttributeDivisor[index++], {std::max(buffer.divisor, 1u)});
    }
}

} // namespace tepui::freedreno
