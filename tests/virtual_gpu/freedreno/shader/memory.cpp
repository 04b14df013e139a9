// Loads, stores and atomics. A helper's stores are dropped.

#include "virtual_gpu/freedreno/shader/wave.h"

#include "util/bits.h"

#include <algorithm>

namespace tepui::virtual_gpu::adreno {

namespace {

using enum Operation;

constexpr uint32_t kVectorWords = 4;

size_t size_of(DataType type) {
    return type == DataType::U8 ? 1 : is_half(type) ? 2 : 4;
}

// Returns what was there.
uint32_t apply_atomic(const Instruction& instruction, uint8_t* place, uint32_t value, uint32_t expected) {
    uint32_t old = 0;
    std::memcpy(&old, place, sizeof(old));
    const bool is_less = instruction.type == DataType::S32
                             ? static_cast<int32_t>(value) < static_cast<int32_t>(old)
                             : value < old;
    const uint32_t results[] = {old + value,
                                value,
                                old == expected ? value : old,
                                is_less ? value : old,
                                is_less ? old : value,
                                old & value,
                                old | value,
                                old ^ value};
    const Operation first = instruction.is(Form::Atomic) ? SharedAdd : ImageAdd;
    std::memcpy(place, &results[static_cast<size_t>(instruction.operation) - static_cast<size_t>(first)],
                sizeof(old));
    return old;
}

} // namespace

std::span<uint8_t> Wave::memory_at(const Instruction& instruction, unsigned lane, size_t size) {
    const Operand& address = instruction.sources[0];
    const Operation operation = instruction.operation;
    if (operation == LoadGlobal || operation == StoreGlobal) {
        const uint64_t place =
            (uint64_t{word(address, 1, lane)} << 32 | word(address, 0, lane)) + instruction.offset;
        stage_.engine.memory.readable(place, size, "a shader's access");
        return stage_.engine.bytes_from(place, operation == StoreGlobal, "a shader's access");
    }
    const bool is_private = operation == LoadPrivate || operation == StorePrivate;
    const size_t own = stage_.private_bytes;
    const std::span<uint8_t> bytes =
        is_private ? std::span(private_memory_).subspan(lane * own, own) : shared_memory;
    const size_t offset = word(address, 0, lane) + instruction.offset;
    if (offset + size > bytes.size() || offset % size_of(instruction.type))
        fault("byte %zu of %s memory is outside it, or misaligned", offset,
              is_private ? "private" : "shared");
    return bytes.subspan(offset);
}

void Wave::access_memory(const Instruction& instruction) {
    const Operand &value = instruction.sources[1], &handle = instruction.sources[3];
    const size_t size = size_of(instruction.type);
    const uint32_t count = instruction.is(Form::Store) ? value.count : instruction.target.count;
    if (count == 0 || count > kVectorWords)
        fault("an access to memory has %u components", count);
    Texels results{};
    for (unsigned lane : SetBits(enabled())) {
        if (instruction.operation == StoreConstant) {
            const uint32_t first =
                instruction.offset + (handle.kind == Operand::Register ? word(handle, 0, lane) : 0);
            for (uint32_t index = 0; index < count && first + index < kConstantWords; ++index)
                stage_.constants[first + index] = word(value, index, lane, kind_of(instruction.type));
            continue;
        }
        if (instruction.operation == StoreGlobal && helpers_ >> lane & 1)
            continue;
        uint8_t* bytes = memory_at(instruction, lane, size * count).data();
        if (instruction.is(Form::Atomic))
            results[0][lane] =
                apply_atomic(instruction, bytes, word(value, 0, lane), word(value, value.count - 1, lane));
        for (uint32_t index = 0; index < count && !instruction.is(Form::Atomic); ++index) {
            if (instruction.is(Form::Load)) {
                std::memcpy(&results[index][lane], bytes + index * size, size);
            } else {
                const uint32_t bits = word(value, index, lane);
                std::memcpy(bytes + index * size, &bits, size);
            }
        }
    }
    if (!instruction.is(Form::Store))
        store_texels(instruction.target, low_bits(count), NumberKind::Bits, results, enabled());
}

void Wave::load_uniforms(const Instruction& instruction, const Handle& buffer, unsigned lane,
                         Texels& results) {
    const std::span<const uint8_t> bytes = stage_.uniform_buffer(buffer);
    const auto load = [&](uint32_t index) {
        const size_t offset =
            (size_t{word(instruction.sources[0], 0, lane)} * kVectorWords + index) * sizeof(uint32_t);
        return offset < bytes.size() ? read_bits(&bytes[offset], 0, 32) : 0;
    };
    if (instruction.operation == CopyUniforms) {
        const uint32_t first = word(instruction.sources[3], 0, lane);
        for (uint32_t index = 0; index < instruction.vectors * kVectorWords && first + index < kConstantWords;
             ++index)
            stage_.constants[first + index] = load(index);
        return;
    }
    if (instruction.offset + instruction.target.count > static_cast<int32_t>(kVectorWords))
        fault("a load from a uniform buffer crosses the end of a vector");
    for (uint32_t index = 0; index < instruction.target.count; ++index)
        results[index][lane] = load(instruction.offset + index);
}

void Wave::access_image(const Instruction& instruction, Image& image, unsigned lane, Texels& results) {
    const auto& [coordinates, value, index, handle] = instruction.sources;
    const Operation operation = instruction.operation;
    const NumberKind kind = kind_of(instruction.type);
    const auto at = [&, &axes = coordinates](uint32_t axis) {
        return axis < axes.count ? word(axes, axis, lane) : 0;
    };
    const uint32_t count = operation == StoreImage ? value.count : instruction.target.count;
    if (!instruction.is_typed) {
        const std::span<uint8_t> bytes = image.bytes();
        const size_t size = size_of(instruction.type);
        for (uint32_t part = 0; part < count && (size_t{at(0)} + part + 1) * size <= bytes.size(); ++part) {
            uint8_t* place = &bytes[(size_t{at(0)} + part) * size];
            if (operation == LoadImage)
                results[part][lane] = read_bits(place, 0, 8 * size);
            else if (operation == StoreImage)
                write_bits(place, 0, 8 * size, word(value, part, lane));
            else
                results[0][lane] = apply_atomic(instruction, place, word(value, 0, lane),
                                                word(value, value.count - 1, lane));
        }
        return;
    }
    // The layer of a row of texels follows its one axis.
    const bool is_row = image.descriptor.shape == Shape::Row;
    uint8_t* texel = image.find(0, at(0), is_row ? 0 : at(1), at(is_row ? 1 : 2));
    if (!texel)
        return;
    if (operation == LoadImage) {
        const Rgba color = image.swizzled(image.format.read(texel));
        for (uint32_t channel = 0; channel < count; ++channel)
            results[channel][lane] = std::bit_cast<uint32_t>(color[channel]);
    } else if (operation == StoreImage) {
        Rgba color;
        for (uint32_t channel = 0; channel < color.size(); ++channel)
            color[channel] =
                std::bit_cast<float>(channel < count ? word(value, channel, lane, kind) : kPoison);
        image.format.write(color, texel);
    } else if (image.format.info->block_bytes == sizeof(uint32_t)) {
        results[0][lane] =
            apply_atomic(instruction, texel, word(value, 0, lane), word(value, value.count - 1, lane));
    } else {
        fault("an atomic needs texels of 32 bits");
    }
}

void Wave::access_resource(const Instruction& instruction) {
    const Operation operation = instruction.operation;
    const bool writes = operation == StoreImage || instruction.is_between(ImageAdd, ImageXor);
    const LaneMask lanes = enabled() & (writes ? live() : ~LaneMask{0});
    Texels results{};
    Image* image = nullptr;
    for (unsigned lane : SetBits(lanes)) {
        const unsigned chooser = instruction.is_divergent ? lane : std::countr_zero(lanes);
        const Handle handle = {instruction.is_bindless, instruction.base,
                               word(instruction.sources[2], 0, chooser)};
        if (operation == LoadUniform || operation == CopyUniforms) {
            load_uniforms(instruction, handle, lane, results);
            continue;
        }
        if (!image || instruction.is_divergent)
            image = &stage_.storage(handle, writes);
        if (operation != ImageSize) {
            access_image(instruction, *image, lane, results);
            continue;
        }
        const ImageDescriptor& descriptor = image->descriptor;
        results[0][lane] = descriptor.shape == Shape::Buffer ? image->elements() : descriptor.width;
        results[1][lane] = descriptor.shape == Shape::Row ? descriptor.depth : descriptor.height;
        results[2][lane] = descriptor.depth;
    }
    if (instruction.target.kind != Operand::None)
        store_texels(instruction.target, low_bits(instruction.target.count),
                     instruction.is_typed ? kind_of(instruction.type) : NumberKind::Bits, results, lanes);
}

} // namespace tepui::virtual_gpu::adreno
