#include "compiler/ir/interpret/memory.h"

#include "util/bits.h"

namespace tepui::ir::interpreter {

namespace {

constexpr uint32_t kScalarBytes = sizeof(uint64_t);
constexpr uint64_t kMemoryLimit = uint64_t{256} << 20;
constexpr Modes kBuffers = {Mode::mem_ubo, Mode::mem_ssbo};

unsigned component_bytes(const Pointer& pointer, unsigned bit_size) {
    if (!pointer.has_layout)
        return kScalarBytes;
    return bit_size == 1 ? 4 : bit_size / 8;
}

// Empty if the component is not wholly inside.
std::span<uint8_t> bytes_of(const Pointer& pointer, unsigned component, unsigned bit_size) {
    const unsigned size = component_bytes(pointer, bit_size);
    const uint64_t start =
        pointer.offset + uint64_t{component} * (pointer.component_stride ? pointer.component_stride : size);
    return start + size <= pointer.bytes.size() ? pointer.bytes.subspan(start, size) : std::span<uint8_t>();
}

uint32_t offset_of_child(const Pointer& parent, uint32_t index) {
    const Type& type = *parent.type;
    if (parent.has_layout) {
        if (type.is_struct())
            return type.members[index].offset;
        if (type.is_vector() && parent.component_stride)
            return index * parent.component_stride;
        return index *
               (type.is_vector() || type.row_major ? component_bytes(parent, type.bit_size) : type.stride);
    }
    if (!type.is_struct())
        return index * type.element->scalar_count() * kScalarBytes;
    uint32_t scalars = 0;
    for (const Member& member : std::span(type.members).first(index))
        scalars += member.type->scalar_count();
    return scalars * kScalarBytes;
}

} // namespace

uint64_t read(const Pointer& pointer, unsigned component, unsigned bit_size) {
    uint64_t bits = 0;
    unsigned shift = 0;
    for (uint8_t byte : bytes_of(pointer, component, bit_size))
        bits |= uint64_t{byte} << std::exchange(shift, shift + 8);
    return bit_size == 1 ? bits != 0 : bits & low_bits(bit_size);
}

void write(const Pointer& pointer, unsigned component, unsigned bit_size, uint64_t bits) {
    for (uint8_t& byte : bytes_of(pointer, component, bit_size))
        byte = std::exchange(bits, bits >> 8);
}

Memory::Memory(const Shader& shader, InterpreterHost& host, std::span<Invocation> invocations)
    : shader_(shader), host_(host), invocations_(invocations) {}

std::span<uint8_t> Memory::storage(const void* key, uint64_t size, bool is_shared, uint32_t invocation) {
    std::vector<uint8_t>& bytes = storage_[key];
    if (bytes.empty()) {
        const uint64_t total = size * (is_shared ? 1 : invocations_.size());
        if ((allocated_ += total) > kMemoryLimit)
            throw Failure{"the variables take more than the interpreter's limit of 256 MiB"};
        bytes.resize(total);
    }
    return std::span(bytes).subspan(is_shared ? 0 : size * invocation, size);
}

Pointer Memory::variable(const Variable& variable, uint32_t invocation) {
    Pointer pointer = {.type = variable.type,
                       .mode = variable.mode,
                       .resource = {variable.set, static_cast<uint32_t>(variable.binding)}};
    const bool is_overlay =
        variable.mode == Mode::mem_shared && variable.type != variable.type->without_layout();
    if (kBuffers.has(variable.mode) || variable.mode == Mode::mem_push_const || is_overlay) {
        pointer.bytes = explicit_address(variable.mode, pointer.resource, 0, invocation).bytes;
        pointer.in_block_array =
            kBuffers.has(variable.mode) && variable.type->is_array() && !variable.type->stride;
    } else {
        const uint64_t size = uint64_t{variable.type->scalar_count()} * kScalarBytes;
        pointer.bytes = storage(&variable, size, variable.mode == Mode::mem_shared, invocation);
        pointer.has_layout = false;
    }
    return pointer;
}

Pointer Memory::child(Pointer parent, uint32_t index) const {
    const Type& type = *parent.type;
    // Only a buffer's end bounds the indices into it.
    const bool is_unbounded =
        (kBuffers.has(parent.mode) && !parent.in_block_array) || parent.mode == Mode::mem_global;
    if (!is_unbounded)
        index = std::min(index, type.length - 1);
    if (parent.in_block_array || type.contains_opaque())
        parent.resource.element = parent.resource.element * type.length + index;
    if (parent.in_block_array) {
        parent.bytes = host_.buffer(parent.mode, parent.resource);
        parent.in_block_array = type.element->is_array() && !type.element->stride;
    } else {
        parent.offset += offset_of_child(parent, index);
    }
    parent.component_stride = parent.has_layout && type.row_major ? type.stride : 0;
    parent.type = type.child(index);
    return parent;
}

Pointer Memory::explicit_address(Mode mode, const ResourceName& resource, uint64_t base,
                                 uint32_t invocation) {
    const auto bytes = [&]() -> std::span<uint8_t> {
        switch (mode) {
        case Mode::mem_ubo:
        case Mode::mem_ssbo: return host_.buffer(mode, resource);
        case Mode::mem_global: return host_.memory_at(base);
        case Mode::mem_push_const: return host_.push_constants;
        // The validator lets nothing store to it.
        case Mode::mem_constant:
            return {const_cast<uint8_t*>(shader_.constant_data.data()), shader_.constant_data.size()};
        case Mode::mem_shared:
            return storage(&shader_.info.shared_size, shader_.info.shared_size, true, invocation);
        default: return storage(&shader_.info.scratch_size, shader_.info.scratch_size, false, invocation);
        }
    };
    return {.bytes = bytes(), .mode = mode};
}

void Memory::copy(const Pointer& to, const Pointer& from) const {
    const Type& type = *to.type;
    if (uint64_t{type.scalar_count()} * kScalarBytes > kMemoryLimit)
        throw Failure{"a copy is larger than the interpreter's limit of 256 MiB"};
    for (uint32_t index = 0; index < type.length && type.scalar_count(); ++index) {
        if (type.is_vector())
            write(to, index, type.bit_size, read(from, index, type.bit_size));
        else
            copy(child(to, index), child(from, index));
    }
}

void Memory::initialize(const Variable& variable, uint32_t invocation) {
    if (variable.initializer.empty())
        return;
    const Pointer pointer = this->variable(variable, invocation);
    for (size_t index = 0; index < variable.initializer.size() && !pointer.has_layout; ++index)
        write(pointer, index, 64, variable.initializer[index]);
}

void Memory::transfer(const Pointer& pointer, const Variable& variable, Locations& locations,
                      uint32_t& slot) const {
    const Type& type = *pointer.type;
    if (!type.is_vector()) {
        for (uint32_t index = 0; index < type.length && type.scalar_count(); ++index)
            transfer(child(pointer, index), variable, locations, slot);
        return;
    }
    const unsigned words = type.bit_size == 64 ? 2 : 1;
    for (unsigned component = 0; component < type.components; ++component) {
        uint32_t& low = locations.at(0, slot + component * words);
        uint32_t& high = locations.at(0, slot + component * words + words - 1);
        if (variable.mode == Mode::shader_out) {
            const uint64_t bits = read(pointer, component, type.bit_size);
            high = bits >> 32;
            low = bits;
        } else {
            write(pointer, component, type.bit_size, (words == 2 ? uint64_t{high} << 32 : 0) | low);
        }
    }
    // The elements of a built-in array are packed.
    slot += variable.builtin == Builtin::None ? type.location_count() * kMaxComponents : type.components;
}

void Memory::transfer(const Variable& variable, uint32_t invocation) {
    if (variable.builtin == Builtin::None &&
        (variable.location < 0 || variable.location >= int{kGenericLocations}))
        return;
    const uint32_t location =
        variable.builtin == Builtin::None ? variable.location : builtin_location(variable.builtin);
    uint32_t slot = location * kMaxComponents + variable.component;
    Invocation& owner = invocations_[invocation];
    Locations& locations =
        variable.mode == Mode::shader_out ? owner.outputs[variable.blend_index != 0] : owner.inputs;
    transfer(this->variable(variable, invocation), variable, locations, slot);
}

void Memory::load_inputs() {
    for (const auto& variable : shader_.variables) {
        for (uint32_t invocation = 0; invocation < invocations_.size(); ++invocation) {
            initialize(*variable, invocation);
            if (variable->mode == Mode::shader_in || variable->mode == Mode::system_value)
                transfer(*variable, invocation);
        }
    }
}

void Memory::store_outputs() {
    for (const auto& variable : shader_.variables) {
        for (uint32_t invocation = 0; invocation < invocations_.size() && variable->mode == Mode::shader_out;
             ++invocation)
            transfer(*variable, invocation);
    }
}

} // namespace tepui::ir::interpreter
