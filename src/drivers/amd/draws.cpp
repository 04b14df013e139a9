// Draws and dispatches, and what their shaders are given.

#include "drivers/amd/encoder.h"
#include "drivers/amd/hardware/enums.h"
#include "drivers/amd/image.h"

#include <algorithm>

namespace tepui::amd {

using hal::BindPoint;
using vulkan_tier::address_of;
using vulkan_tier::DirtyBinding;

namespace {

constexpr DispatchInitiator kDispatch{.start_at_zero = true, .out_of_order = true};

uint32_t initiator(bool is_indexed, bool from_capture = false) {
    return word_of(DrawInitiator{.source = is_indexed ? IndexSource::Memory : IndexSource::Counter,
                                 .from_capture = from_capture});
}

// With these, the state depends on what is drawn.
bool has_line_styles(const hal::RasterState& raster) {
    return raster.line_mode != hal::LineMode::Default || raster.smooth_points ||
           raster.line_stipple != hal::LineStipple{};
}

constexpr uint32_t shader_word(Register<Word> which) {
    return (which.address - kShaderRegisters) / sizeof(uint32_t);
}

} // namespace

void Encoder::use_pipeline(BindPoint point, Ref<Pipeline> pipeline) {
    if (std::exchange(pipelines_[static_cast<size_t>(point)], pipeline.get()) == pipeline.get() || !pipeline)
        return;
    for (const Pipeline::Setting& setting : pipeline->settings)
        set(setting.address, setting.value);
    keep(pipeline);
}

void Encoder::write_bindings(BindPoint point, std::initializer_list<Register<Word>> user_data) {
    vulkan_tier::Bindings& bound = bindings(point);
    const vulkan_tier::LinkedProgram& linked = bound.program->linked;
    const auto give = [&](UserData which, uint64_t value) {
        for (Register<Word> stage : user_data)
            set(stage[which], {low_word(value)});
    };
    const Flags<DirtyBinding> changed = std::exchange(bound.dirty, {});
    if (changed.has(DirtyBinding::Constants) && linked.constants_size) {
        const hal::BufferRange constants = upload_constants(point);
        give(Constants, address_of(constants));
        give(ConstantsSize, constants.size);
    }
    if (changed.has(DirtyBinding::Slots) && linked.slot_count)
        give(Slots, upload_slots(point));
    if (changed.has(DirtyBinding::Sets) && linked.set_mask) {
        const Upload table = upload(hal::kMaxSets * sizeof(uint32_t), sizeof(uint32_t));
        for (unsigned index : SetBits(linked.set_mask))
            reinterpret_cast<uint32_t*>(table.data)[index] = low_word(address_of(bound.sets[index]));
        give(Sets, table.address);
    }
}

void Encoder::write_vertex_inputs() {
    const uint32_t attributes = program().attributes;
    const Upload table = upload(std::popcount(attributes) * sizeof(VertexInput), sizeof(uint32_t));
    auto* input = reinterpret_cast<VertexInput*>(table.data);
    for (unsigned location : SetBits(attributes)) {
        const hal::VertexAttribute& attribute = state.vertex_layout.attributes[location];
        const hal::VertexBuffer& buffer = state.vertex_buffers[attribute.buffer];
        const uint64_t skipped = std::min<uint64_t>(attribute.offset, buffer.range.size);
        if (attribute.format == Format::Undefined)
            *input++ = {typed_descriptor({}, Format::R32_SFLOAT, 0)};
        else
            *input++ = {typed_descriptor(
                            {buffer.range.memory, buffer.range.offset + skipped, buffer.range.size - skipped},
                            attribute.format, buffer.stride),
                        buffer.divisor, buffer.first_vertex};
    }
    set(vertex_data_[VertexBuffers], {low_word(table.address)});
}

void Encoder::write_predicate() {
    const uint64_t address = address_of(state.predicate.word);
    if (address || is_predicated_)
        packet(Opcode::SetPredication, address ? SetPredication{.draw_if_true = !state.predicate.inverted,
                                                                .source = Predication::Word32,
                                                                .low = low_word(address),
                                                                .high = high_word(address)}
                                               : SetPredication{});
    is_predicated_ = address;
}

bool Encoder::prepare_draw(hal::Topology topology, bool is_indexed) {
    if (std::exchange(topology_, topology) != topology && has_line_styles(state.raster))
        dirty.set(Dirty::Raster);
    const Flags<DirtyBinding> rebound = bindings(BindPoint::Graphics).dirty;
    if (!dirty.empty() || rebound.has(DirtyBinding::Program))
        write_state(std::exchange(dirty, {}));
    if (!rebound.empty())
        write_bindings(BindPoint::Graphics, {vertex_data_, reg::kSpiShaderUserDataPs});
    const hal::IndexBuffer& indices = state.index_buffer;
    set(reg::kVgtPrimitiveType, {to_hardware(kPrimitiveTypes, topology)});
    set(vertex_data_[IndexedMask], {is_indexed ? ~0u : 0});
    const bool restarts =
        is_indexed && indices.restart_index && *indices.restart_index <= low_bits(8 * indices.index_size);
    set(reg::kGeMultiPrimIbResetEn, {restarts});
    if (is_indexed)
        set(reg::kVgtIndexType, {indices.index_size == 1   ? IndexType::Byte
                                 : indices.index_size == 2 ? IndexType::Short
                                                           : IndexType::Word});
    if (restarts)
        set(reg::kVgtMultiPrimIbResetIndx, {*indices.restart_index});
    has_unfinished_work_ = true;
    return pipelines_[static_cast<size_t>(BindPoint::Graphics)];
}

void Encoder::set_draw_parameters(uint32_t base_vertex, uint32_t first_instance, uint32_t instances,
                                  uint32_t draw_index) {
    set(vertex_data_[BaseVertex], {base_vertex});
    set(vertex_data_[FirstInstance], {first_instance});
    set(vertex_data_[DrawIndex], {draw_index});
    if (std::exchange(instances_, instances) != instances)
        packet(Opcode::NumInstances, Word{instances});
}

void Encoder::draw(const hal::Draw& draw) {
    if (!draw.count || !draw.instance_count || !prepare_draw(draw.topology, draw.indexed))
        return;
    set_draw_parameters(draw.indexed ? draw.base_vertex : draw.first, draw.first_instance,
                        draw.instance_count, draw.draw_index);
    if (!draw.indexed)
        return packet(work(Opcode::DrawIndexAuto), DrawIndexAuto{draw.count, initiator(false)});
    const hal::IndexBuffer& indices = state.index_buffer;
    const uint64_t count = indices.range.size >> indices.index_size / 2,
                   first = std::min<uint64_t>(draw.first, count);
    const uint64_t address = address_of(indices.range) + first * indices.index_size;
    packet(work(Opcode::DrawIndex2), DrawIndex2{low_word(count - first), low_word(address),
                                                high_word(address), draw.count, initiator(true)});
}

void Encoder::draw_indirect(const hal::IndirectDraw& draw) {
    if (!draw.count || !prepare_draw(draw.topology, draw.indexed))
        return;
    const uint64_t commands = address_of(draw.commands), count = address_of(draw.count_word);
    if (draw.indexed) {
        const uint64_t indices = address_of(state.index_buffer.range);
        packet(Opcode::IndexBase, Address{low_word(indices), high_word(indices)});
        packet(Opcode::IndexBufferSize,
               Word{low_word(state.index_buffer.range.size / state.index_buffer.index_size)});
    }
    packet(Opcode::SetBase, SetBase{0, high_word(commands)});
    packet(work(draw.indexed ? Opcode::DrawIndexIndirectMulti : Opcode::DrawIndirectMulti),
           DrawIndirectMulti{low_word(commands), shader_word(vertex_data_[BaseVertex]),
                             shader_word(vertex_data_[FirstInstance]), shader_word(vertex_data_[DrawIndex]),
                             count != 0, true, draw.count, low_word(count), high_word(count), draw.stride,
                             initiator(draw.indexed)});
    for (UserData written : {BaseVertex, FirstInstance, DrawIndex})
        values_[place_of(vertex_data_[written].address)] = 0;
    instances_.reset();
}

void Encoder::draw_captured(const hal::CapturedDraw& draw) {
    if (!draw.instance_count || !prepare_draw(draw.topology, false))
        return;
    set_draw_parameters(0, draw.first_instance, draw.instance_count, 0);
    set(reg::kVgtStrmoutDrawOpaqueOffset, {draw.offset});
    set(reg::kVgtStrmoutDrawOpaqueStride, {draw.stride});
    const uint64_t counter = address_of(draw.counter);
    constexpr uint32_t kSizeWord =
        (reg::kVgtStrmoutDrawOpaqueSize.address - kContextRegisters) / sizeof(uint32_t);
    packet(Opcode::PfpSyncMe, Word{});
    packet(
        Opcode::LoadContextRegIndex,
        LoadRegisters{.low = low_word(counter), .high = high_word(counter), .offset = kSizeWord, .count = 1});
    packet(work(Opcode::DrawIndexAuto), DrawIndexAuto{0, initiator(false, true)});
}

void Encoder::prepare_dispatch(uint64_t counts) {
    vulkan_tier::Bindings& bound = bindings(BindPoint::Compute);
    if (bound.dirty.has(DirtyBinding::Program))
        use_pipeline(BindPoint::Compute, static_cast<Program*>(bound.program)->pipeline({}));
    write_bindings(BindPoint::Compute, {reg::kComputeUserData});
    write_predicate();
    write_counting();
    set(reg::kComputeUserData[GroupCounts], {low_word(counts)});
    has_unfinished_work_ = true;
}

void Encoder::dispatch(const hal::Extent3D& workgroups) {
    const Upload counts = upload(sizeof(workgroups), sizeof(uint32_t));
    std::memcpy(counts.data, &workgroups, sizeof(workgroups));
    prepare_dispatch(counts.address);
    Header header = work(Opcode::DispatchDirect);
    header.compute = true;
    packet(header, DispatchDirect{workgroups.width, workgroups.height, workgroups.depth, word_of(kDispatch)});
}

void Encoder::dispatch_indirect(const hal::BufferRange& command) {
    const uint64_t address = address_of(command);
    prepare_dispatch(address);
    packet(Header{.compute = true, .opcode = Opcode::SetBase}, SetBase{0, high_word(address)});
    Header header = work(Opcode::DispatchIndirect);
    header.compute = true;
    packet(header, DispatchIndirect{low_word(address), word_of(kDispatch)});
}

} // namespace tepui::amd
