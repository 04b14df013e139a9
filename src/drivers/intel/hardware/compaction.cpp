// A compact instruction holds some fields as they are, and the rest as indices into the hardware's tables.

#include "drivers/intel/hardware/instruction.h"

#include "util/bits.h"

#include <algorithm>
#include <cstring>

namespace tepui::intel {

namespace {

struct Range {
    uint8_t start, width;
};

struct CompactField {
    Range own;
    std::array<Range, 7> native;     // from the value's lowest bit up
    std::span<const uint64_t> table; // without one, the value is the field's own
};

constexpr uint64_t kControls[] = {0x2,    0x4000, 0x4001,  0x4002,  0x4003,  0x4004,  0x4005,  0x4007,
                                  0x4008, 0x4009, 0x400d,  0x6000,  0x6001,  0x6002,  0x6003,  0x6004,
                                  0x6005, 0x6007, 0x6009,  0x600d,  0x6010,  0x6100,  0x8000,  0x8002,
                                  0x8004, 0x8100, 0x16000, 0x16010, 0x18000, 0x18100, 0x28000, 0x28100};
constexpr uint64_t kTypes[] = {0x40001, 0x40040, 0x40041, 0x400c1, 0x4015d, 0x405dd, 0x40741, 0x40745,
                               0x4075d, 0x41041, 0x43040, 0x43041, 0x45145, 0x47144, 0x47145, 0x5c75d,
                               0x5d71d, 0x5d75c, 0x5d75d, 0x5f75c, 0x40c,   0x4005d, 0x40145, 0x41040,
                               0x45144, 0x47104, 0x49209, 0x5775d, 0x5f75d, 0x4f34c, 0x49248, 0x4b248};
constexpr uint64_t kOffsets[] = {0x0,    0x1,    0x8,    0xf,    0x10,   0x80,   0x100,  0x180,
                                 0x200,  0x210,  0x280,  0x1000, 0x1001, 0x1081, 0x1082, 0x1083,
                                 0x1084, 0x1087, 0x1088, 0x108e, 0x108f, 0x1180, 0x11e8, 0x2000,
                                 0x2180, 0x3000, 0x3c87, 0x4000, 0x5000, 0x6000, 0x7000, 0x701c};
constexpr uint64_t kRegions[] = {0x0,   0x2,   0x10,  0x12,  0x18,  0x20,  0x28,  0x48,  0x50,  0x70,  0x78,
                                 0x300, 0x302, 0x308, 0x310, 0x312, 0x320, 0x328, 0x338, 0x340, 0x342, 0x348,
                                 0x350, 0x360, 0x368, 0x370, 0x371, 0x378, 0x468, 0x469, 0x46a, 0x588};
constexpr uint64_t kThreeSourceControls[] = {0x806001, 0x6001, 0x8001, 0x8021};
constexpr uint64_t kThreeSourceOperands[] = {0x7272720f000, 0x7272720f002, 0x7272720f008, 0x7272720f020};

constexpr CompactField kTwoSources[] = {
    {{0, 7}, {{{0, 7}}}},
    {{8, 5}, {{{8, 1}, {34, 1}, {9, 2}, {12, 12}, {31, 3}}}, kControls},
    {{13, 5}, {{{35, 12}, {89, 6}, {61, 3}}}, kTypes},
    {{18, 5}, {{{48, 5}, {64, 5}, {96, 5}}}, kOffsets},
    {{23, 1}, {{{28, 1}}}},
    {{24, 4}, {{{24, 4}}}},
    {{30, 5}, {{{77, 12}}}, kRegions},
    {{40, 8}, {{{53, 8}}}},
    {{48, 8}, {{{69, 8}}}},
    {{35, 5}, {{{109, 12}}}, kRegions},
    {{56, 8}, {{{101, 8}}}},
};
constexpr CompactField kThreeSources[] = {
    {{0, 7}, {{{0, 7}}}},
    {{8, 2}, {{{8, 21}, {32, 3}, {35, 2}}}, kThreeSourceControls},
    {{10, 2}, {{{37, 19}, {65, 8}, {86, 8}, {107, 8}}}, kThreeSourceOperands},
    {{12, 7}, {{{56, 7}}}},
    {{28, 1}, {{{64, 1}}}},
    {{31, 1}, {{{31, 1}}}},
    {{32, 2}, {{{85, 1}, {106, 1}}}},
    {{34, 9}, {{{73, 3}, {94, 3}, {115, 3}}}},
    {{43, 21}, {{{76, 7}, {97, 7}, {118, 7}}}},
};

// A signed immediate of 13 bits takes the place of the second source's register and region.
constexpr Range kImmediateLow = {56, 8}, kImmediateHigh = {35, 5}, kNativeImmediate = {96, 32};
constexpr uint64_t kCompactBit = 1 << 29;

std::span<const CompactField> fields_for(uint64_t first_word) {
    const Instruction probe{.opcode = from_word<Control>(first_word).opcode};
    return source_count(probe) == 3 ? std::span<const CompactField>(kThreeSources) : kTwoSources;
}

bool has_immediate(const NativeBits& bits) {
    const auto types = unpack<OperandTypes>(bits.data());
    return fields_for(bits[0]).data() == kTwoSources &&
           (types.file0 == File::Immediate || types.file1 == File::Immediate);
}

uint32_t get(const void* bits, Range range) {
    return read_bits(bits, range.start, range.width);
}
void set(void* bits, Range range, uint64_t value) {
    write_bits(bits, range.start, range.width, value & low_bits(range.width));
}

NativeBits expand(uint64_t word) {
    NativeBits bits{};
    for (const CompactField& field : fields_for(word)) {
        uint64_t value = field.table.empty() ? get(&word, field.own) : field.table[get(&word, field.own)];
        for (Range range : field.native) {
            set(bits.data(), range, value);
            value >>= range.width;
        }
    }
    if (has_immediate(bits)) {
        const uint32_t value = get(&word, kImmediateHigh) << kImmediateLow.width | get(&word, kImmediateLow);
        set(bits.data(), kNativeImmediate, sign_extend(value, kImmediateLow.width + kImmediateHigh.width));
    }
    return bits;
}

} // namespace

std::optional<uint64_t> compact(const NativeBits& bits) {
    const Opcode opcode = from_word<Control>(bits[0]).opcode;
    if (is_jump(opcode) || is_send(opcode))
        return std::nullopt;
    NativeBits registers = bits;
    if (has_immediate(bits))
        set(registers.data(), kNativeImmediate, 0);
    uint64_t word = kCompactBit;
    for (const CompactField& field : fields_for(bits[0])) {
        uint64_t value = 0;
        for (auto range = field.native.rbegin(); range != field.native.rend(); ++range)
            value = value << range->width | (range->width ? get(registers.data(), *range) : 0);
        set(&word, field.own,
            field.table.empty() ? value : std::ranges::find(field.table, value) - field.table.begin());
    }
    if (has_immediate(bits)) {
        set(&word, kImmediateLow, get(bits.data(), kNativeImmediate));
        set(&word, kImmediateHigh, get(bits.data(), kNativeImmediate) >> kImmediateLow.width);
    }
    return expand(word) == bits ? std::optional(word) : std::nullopt;
}

unsigned fetch(std::span<const uint8_t> code, NativeBits& bits) {
    bits = {};
    std::memcpy(bits.data(), code.data(), std::min<size_t>(code.size(), kNativeBytes));
    const unsigned size = bits[0] & kCompactBit ? kCompactBytes : kNativeBytes;
    if (size == kCompactBytes)
        bits = expand(bits[0]);
    return size <= code.size() ? size : 0;
}

} // namespace tepui::intel
