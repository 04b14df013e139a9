// Vertex input, draws and capture.

#include "drivers/intel/encoder.h"

#include "drivers/intel/hardware/codes.h"
#include "drivers/intel/hardware/formats.h"
#include "util/bits.h"

namespace tepui::intel {

using vulkan_tier::address_of;
using vulkan_tier::Dirty;
using vulkan_tier::DirtyBinding;

namespace {

// Each attribute has the vertex buffer of its location, and the values of the draw have the last two.
constexpr uint32_t kBasesBuffer = 31, kDrawIndexBuffer = 32;

VertexBuffer buffer_state(uint32_t index, uint64_t address, uint64_t size, uint32_t stride = 0) {
    return {stride,
            size == 0,
            true,
            kWriteBack,
            index,
            size ? address : 0,
            static_cast<uint32_t>(std::min<uint64_t>(size, ~0u))};
}

VertexBuffer buffer_state(uint32_t index, const hal::VertexAttribute& attribute,
                          const hal::VertexBuffer& buffer) {
    const uint64_t skipped = uint64_t{buffer.first_vertex} * buffer.stride,
                   end = buffer.range.memory ? skipped + buffer.range.size : 0;
    // The address may wrap below zero, and back as the vertex is added.
    return buffer_state(index, (address_of(buffer.range) - skipped + attribute.offset) & low_bits(48),
                        end - std::min<uint64_t>(end, attribute.offset), buffer.stride);
}

VertexElement element_of(uint32_t buffer, Format format) {
    const FormatInfo& info = describe(format);
    const HardwareFormat* hardware = hardware_format(format);
    const auto component = [&](unsigned index, Component otherwise) {
        return hardware && info.color[index].bits ? Component::Source : otherwise;
    };
    return {.format = hardware ? hardware->code : 0u,
            .valid = true,
            .buffer = buffer,
            .w = component(3, info.is_integer() ? Component::IntegerOne : Component::FloatOne),
            .z = component(2, Component::Zero),
            .y = component(1, Component::Zero),
            .x = component(0, Component::Zero)};
}

// Returns where the records go.
template <typename Head, typename Record>
uint32_t* start_list(vulkan_tier::StreamEncoder& encoder, uint32_t count) {
    const uint32_t length = 1 + count * Record::kBytes / kWordBytes;
    uint32_t* words = encoder.emit(length);
    store_words(words, packed(Head{length - kLengthBias}));
    return words + 1;
}

template <typename Head, typename Record>
void add_list(vulkan_tier::StreamEncoder& encoder, std::span<const Record> records) {
    uint32_t* words = start_list<Head, Record>(encoder, records.size());
    for (const Record& record : records) {
        store_words(words, packed(record));
        words += Record::kBytes / kWordBytes;
    }
}

// One step of long division: takes general register 2 from 0 if it fits, and shifts that bit into 1.
constexpr auto kDivisionSteps = [] {
    using enum MathOperation;
    constexpr auto kA = static_cast<uint32_t>(MathOperand::A), kB = static_cast<uint32_t>(MathOperand::B);
    constexpr auto kResult = static_cast<uint32_t>(MathOperand::Result),
                   kCarry = static_cast<uint32_t>(MathOperand::Carry);
    return std::array<MathStep, 20>{
        {{0, kA, Load}, {2, kB, Load}, {0, 0, Subtract}, {kCarry, 3, StoreInverted},
         {2, kA, Load}, {3, kB, Load}, {0, 0, And},      {kResult, 2, Store},
         {0, kA, Load}, {2, kB, Load}, {0, 0, Subtract}, {kResult, 0, Store},
         {1, kA, Load}, {1, kB, Load}, {0, 0, Add},      {kResult, 1, Store},
         {1, kA, Load}, {3, kB, Load}, {0, 0, Subtract}, {kResult, 1, Store}}};
}();

} // namespace

void Encoder::set_divisor(uint32_t element, uint32_t divisor) {
    if (changes(emitted_.divisors[element], divisor))
        add(Instancing{element, divisor != 0, divisor});
}

void Encoder::emit_vertex_buffers() {
    static constexpr hal::VertexBuffer kNoBuffer;
    const uint32_t locations = program().vertex->attributes;
    uint32_t count = 0;
    for (unsigned location : SetBits(locations))
        set_divisor(count++, state.vertex_buffers[state.vertex_layout.attributes[location].buffer].divisor);
    if (count == 0)
        return;
    uint32_t* words = start_list<VertexBuffers, VertexBuffer>(*this, count);
    for (unsigned location : SetBits(locations)) {
        const hal::VertexAttribute& attribute = state.vertex_layout.attributes[location];
        const hal::VertexBuffer& buffer =
            attribute.format == Format::Undefined ? kNoBuffer : state.vertex_buffers[attribute.buffer];
        store_words(words, packed(buffer_state(location, attribute, buffer)));
        words += VertexBuffer::kBytes / kWordBytes;
    }
}

void Encoder::emit_vertex_elements() {
    const LoadedStage& code = *program().vertex;
    const auto format_at = [&](uint32_t location) { return state.vertex_layout.attributes[location].format; };
    const uint32_t attributes = std::popcount(code.attributes), inputs = attributes + code.draw_vectors;
    const bool has_edge_flag =
        code.edge_flag_attribute && format_at(*code.edge_flag_attribute) != Format::Undefined;
    const uint32_t count = std::max(inputs, 1u) + has_edge_flag;
    add(code.draw_vectors ? GeneratedValues{attributes, VertexWord, true, attributes, InstanceWord, true}
                          : GeneratedValues{});
    for (uint32_t element = attributes; element < count; ++element)
        set_divisor(element, 0);
    uint32_t* words = start_list<VertexElements, VertexElement>(*this, count);
    const auto add_element = [&](uint32_t buffer, Format format, bool is_edge_flag = false) {
        VertexElement element = element_of(buffer, format);
        element.is_edge_flag = is_edge_flag;
        store_words(words, packed(element));
        words += VertexElement::kBytes / kWordBytes;
    };
    for (unsigned location : SetBits(code.attributes))
        add_element(location, format_at(location));
    for (unsigned index = 0; index < code.draw_vectors; ++index)
        add_element(kBasesBuffer + index, Format::R32G32_UINT);
    if (inputs == 0)
        add_element(0, Format::Undefined);
    if (has_edge_flag)
        add_element(*code.edge_flag_attribute, format_at(*code.edge_flag_attribute), true);
}

// The base vertex, the first instance, the draw's index, and all ones if it has indices. An indirect draw has
// the first two at an address.
void Encoder::emit_draw_values(const std::array<uint32_t, 4>& values, uint64_t bases_address) {
    if (!program().vertex->draw_vectors || (!bases_address && emitted_.draw_values == values))
        return;
    emitted_.draw_values = bases_address ? std::nullopt : std::optional(values);
    const Upload copy = upload(sizeof(values), sizeof(values));
    std::memcpy(copy.data, values.data(), sizeof(values));
    add_list<VertexBuffers, VertexBuffer>(
        *this,
        std::array{buffer_state(kBasesBuffer, bases_address ? bases_address : copy.address, 2 * kWordBytes),
                   buffer_state(kDrawIndexBuffer, copy.address + 2 * kWordBytes, 2 * kWordBytes)});
}

// All other work leaves something dirty.
inline void Encoder::prepare_draw(hal::Topology topology) {
    if (dirty.bits || bindings(hal::BindPoint::Graphics).dirty.bits || emitted_.topology != topology)
        emit_changes(topology);
}

void Encoder::emit_changes(hal::Topology topology) {
    start_work(Pipeline::Graphics, hal::BindPoint::Graphics);
    if (changes(emitted_.topology, topology))
        add(Topology{to_hardware(kPrimitives, topology)});
    Flags<DirtyBinding>& changed = bindings(hal::BindPoint::Graphics).dirty;
    const LoadedStage& code = *program().vertex;
    const bool has_new_inputs =
        changed.has(DirtyBinding::Program) &&
        changes(emitted_.vertex_inputs, {code.attributes, code.draw_vectors, code.edge_flag_attribute});
    if (has_new_inputs || dirty.has_any({Dirty::VertexLayout, Dirty::VertexBuffers}))
        emit_vertex_buffers();
    if (has_new_inputs || dirty.has(Dirty::VertexLayout))
        emit_vertex_elements();
    if (const hal::IndexBuffer& indices = state.index_buffer; dirty.has(Dirty::IndexBuffer)) {
        add(IndexBuffer{kWriteBack, IndexSize{indices.index_size / 2u}, address_of(indices.range),
                        static_cast<uint32_t>(indices.range.memory ? indices.range.size : 0)});
        add(Restart{indices.restart_index.has_value(), indices.restart_index.value_or(0)});
    }
    if (changed.has(DirtyBinding::Constants) && program().linked.constants_size)
        constants_[static_cast<size_t>(hal::BindPoint::Graphics)] =
            upload_constants(hal::BindPoint::Graphics);
    emit_pipeline_state();
    dirty = {};
    changed = {};
}

[[gnu::always_inline]] inline void Encoder::add_draw(Draw packet) {
    packet.predicated = state.predicate.word.memory;
    add(packet);
}

void Encoder::draw(const hal::Draw& draw) {
    prepare_draw(draw.topology);
    if (program().vertex->draw_vectors)
        emit_draw_values({draw.indexed ? draw.base_vertex : draw.first, draw.first_instance, draw.draw_index,
                          draw.indexed ? ~0u : 0});
    add_draw({.indexed = draw.indexed,
              .count = draw.count,
              .first = draw.first,
              .instance_count = draw.instance_count,
              .first_instance = draw.first_instance,
              .base_vertex = draw.indexed ? draw.base_vertex : 0});
}

void Encoder::draw_indirect(const hal::IndirectDraw& draw) {
    prepare_draw(draw.topology);
    for (uint32_t index = 0; index < draw.count; ++index) {
        uint64_t word = address_of(draw.commands) + uint64_t{index} * draw.stride;
        for (Register next :
             {Register::DrawVertexCount, Register::DrawInstanceCount, Register::DrawFirstVertex,
              Register::DrawBaseVertex, Register::DrawFirstInstance}) {
            if (next == Register::DrawBaseVertex && !draw.indexed)
                set_register(next, 0, 0);
            else
                load_register(next, 0, std::exchange(word, word + kWordBytes));
        }
        emit_draw_values({0, 0, index, draw.indexed ? ~0u : 0}, word - 2 * kWordBytes);
        add_draw({.from_registers = true, .indexed = draw.indexed});
    }
}

void Encoder::draw_captured(const hal::CapturedDraw& draw) {
    prepare_draw(draw.topology);
    emit_draw_values({0, draw.first_instance, 0, 0});
    const auto set_general = [&](unsigned index, uint64_t value) {
        set_register(Register::General, 2 * index, value);
        set_register(Register::General, 2 * index + 1, value >> 32);
    };
    const auto take = [&](uint64_t amount) {
        set_general(2, amount);
        add_list<Math, MathStep>(*this, kDivisionSteps);
    };
    add(kStall);
    set_general(0, 0);
    load_register(Register::General, 0, address_of(draw.counter));
    take(draw.offset);
    set_general(1, 0);
    for (int bit = std::countl_zero(draw.stride); bit >= 0; --bit)
        take(uint64_t{draw.stride} << bit);
    add(CopyRegister{static_cast<uint32_t>(Register::General) + 2 * kWordBytes,
                     static_cast<uint32_t>(Register::DrawVertexCount)});
    set_register(Register::DrawInstanceCount, 0, draw.instance_count);
    set_register(Register::DrawFirstInstance, 0, draw.first_instance);
    set_register(Register::DrawFirstVertex, 0, 0);
    set_register(Register::DrawBaseVertex, 0, 0);
    add_draw({.from_registers = true});
}

void Encoder::begin_capture(std::span<const hal::CaptureBuffer> buffers) {
    select_pipeline(Pipeline::Graphics, hal::BindPoint::Graphics);
    for (uint32_t index = 0; index < hal::kMaxCaptureBuffers; ++index) {
        const hal::CaptureBuffer buffer = index < buffers.size() ? buffers[index] : hal::CaptureBuffer{};
        const auto words = static_cast<uint32_t>(buffer.range.memory ? buffer.range.size / kWordBytes : 0);
        add(CaptureBuffer{.sets_offset = true,
                          .caching = kWriteBack,
                          .index = index,
                          .enabled = words != 0,
                          .address = address_of(buffer.range),
                          .words = std::max(words, 1u)});
        if (buffer.counter.memory) {
            add(kStall);
            load_register(Register::CaptureOffset, index, address_of(buffer.counter));
        }
    }
    emitted_.is_capturing = true;
    dirty.set(Dirty::Counting);
}

void Encoder::end_capture(std::span<const hal::BufferRange> counters) {
    add(kStall);
    for (uint32_t index = 0; index < counters.size(); ++index) {
        if (counters[index].memory)
            add(StoreRegister{.offset = static_cast<uint32_t>(Register::CaptureOffset) + index * kWordBytes,
                              .address = address_of(counters[index])});
    }
    emitted_.is_capturing = false;
    dirty.set(Dirty::Counting);
}

} // namespace tepui::intel
