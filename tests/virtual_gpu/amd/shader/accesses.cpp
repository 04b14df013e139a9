#include "virtual_gpu/amd/shader/accesses.h"

#include "format/convert.h"
#include "util/half.h"
#include "virtual_gpu/amd/shader/instruction.h"
#include "virtual_gpu/core/texture.h"

namespace tepui::amd {

namespace {

uint32_t combine(Atomic atomic, uint32_t old, uint32_t value, uint32_t comparand) {
    const bool is_less = static_cast<int32_t>(value) < static_cast<int32_t>(old);
    switch (atomic) {
    case Atomic::Swap: break;
    case Atomic::CompareSwap: return old == comparand ? value : old;
    case Atomic::Add: return old + value;
    case Atomic::Sub: return old - value;
    case Atomic::SignedMin: return is_less ? value : old;
    case Atomic::UnsignedMin: return std::min(old, value);
    case Atomic::SignedMax: return is_less ? old : value;
    case Atomic::UnsignedMax: return std::max(old, value);
    case Atomic::And: return old & value;
    case Atomic::Or: return old | value;
    case Atomic::Xor: return old ^ value;
    case Atomic::Increment: return old >= value ? 0 : old + 1;
    case Atomic::Decrement: return old == 0 || old > value ? value : old - 1;
    }
    return value;
}

unsigned component_of(Select choice) {
    return static_cast<unsigned>(choice) - static_cast<unsigned>(Select::X);
}

} // namespace

const AtomicOperation& find_atomic(uint32_t opcode) {
    using enum Atomic;
    static constexpr AtomicOperation kAtomics[] = {{0, "swap", Swap},      {1, "cmpswap", CompareSwap},
                                                   {2, "add", Add},        {3, "sub", Sub},
                                                   {5, "smin", SignedMin}, {6, "umin", UnsignedMin},
                                                   {7, "smax", SignedMax}, {8, "umax", UnsignedMax},
                                                   {9, "and", And},        {10, "or", Or},
                                                   {11, "xor", Xor},       {12, "inc", Increment},
                                                   {13, "dec", Decrement}};
    return find_operation(kAtomics, opcode, "an atomic access");
}

uint32_t apply_atomic(Atomic atomic, uint8_t* word, uint32_t value, uint32_t comparand) {
    uint32_t old = 0;
    std::memcpy(&old, word, sizeof(old));
    const uint32_t result = combine(atomic, old, value, comparand);
    std::memcpy(word, &result, sizeof(result));
    return old;
}

const ElementFormat& element_format(uint32_t code, virtual_gpu::Usage& usage) {
    const ElementFormat* format = find_element_format(code);
    if (!format)
        fault("the format %u is unknown", code);
    usage.note(describe(format->format).name);
    return *format;
}

Components read_element(const ElementFormat& format, const uint8_t* bytes, uint32_t x, uint32_t y) {
    if (describe(format.format).depth.bits)
        return Color::from_floats({unpack_depth(format.format, bytes), 0, 0, 1}).bits;
    const Components channels = Color::from_floats(virtual_gpu::read_texel(format.format, bytes, x, y)).bits;
    Components components;
    for (unsigned index = 0; index < 4; ++index)
        components[index] = channels[static_cast<unsigned>(format.channels[index])];
    return components;
}

void write_element(const ElementFormat& format, const Components& components, uint8_t* bytes) {
    if (describe(format.format).is_compressed() || describe(format.format).depth.bits)
        fault("a shader stores to the format %u", format.code);
    Color color;
    for (unsigned index = 0; index < 4; ++index)
        color.bits[static_cast<unsigned>(format.channels[index])] = components[index];
    pack_color(format.format, color, bytes);
}

Components select(const Selects& selects, const Components& components, bool is_integer) {
    const uint32_t one = is_integer ? 1 : std::bit_cast<uint32_t>(1.0f);
    Components values;
    for (unsigned index = 0; index < 4; ++index) {
        const Select choice = selects[index];
        values[index] = choice >= Select::X     ? components[component_of(choice)]
                        : choice == Select::One ? one
                                                : 0;
    }
    return values;
}

Components unselect(const Selects& selects, const Components& values) {
    Components components{};
    for (unsigned index = 4; index-- > 0;) {
        if (selects[index] >= Select::X)
            components[component_of(selects[index])] = values[index];
    }
    return components;
}

uint16_t narrow(uint32_t word, const ElementFormat& format) {
    return describe(format.format).is_integer() ? word : float_to_half(std::bit_cast<float>(word));
}

uint32_t widen(uint16_t half, const ElementFormat& format) {
    if (!describe(format.format).is_integer())
        return std::bit_cast<uint32_t>(half_to_float(half));
    return format.number_type() == NumberType::Sint ? sign_extend(half, 16) : half;
}

} // namespace tepui::amd
