// A workgroup's memory, and the moves between lanes that use its crossbar.

#include "util/bits.h"
#include "virtual_gpu/amd/shader/accesses.h"
#include "virtual_gpu/amd/shader/instruction.h"

namespace tepui::amd {

namespace {

struct Transfer {
    uint32_t opcode;
    const char* name;
    uint8_t bytes;
    uint8_t pair_stride = 0; // in elements, of each offset of an access to two places

    bool stores() const { return name[0] == 'w'; }
};

constexpr Transfer kTransfers[] = {
    {13, "write_b32", 4},          {14, "write2_b32", 4, 1},     {15, "write2st64_b32", 4, 64},
    {30, "write_b8", 1},           {31, "write_b16", 2},         {54, "read_b32", 4},
    {55, "read2_b32", 4, 1},       {56, "read2st64_b32", 4, 64}, {58, "read_u8", 1},
    {60, "read_u16", 2},           {77, "write_b64", 8},         {78, "write2_b64", 8, 1},
    {79, "write2st64_b64", 8, 64}, {118, "read_b64", 8},         {119, "read2_b64", 8, 1},
    {120, "read2st64_b64", 8, 64}, {222, "write_b96", 12},       {223, "write_b128", 16},
    {254, "read_b96", 12},         {255, "read_b128", 16}};

// Those that return the old value have kReturns added.
constexpr uint32_t kReturns = 32;
struct SharedAtomic {
    uint32_t opcode;
    const char *name, *type;
    Atomic atomic;
};
constexpr SharedAtomic kAtomics[] = {
    {0, "add", "u32", Atomic::Add},           {1, "sub", "u32", Atomic::Sub},
    {5, "min", "i32", Atomic::SignedMin},     {6, "max", "i32", Atomic::SignedMax},
    {7, "min", "u32", Atomic::UnsignedMin},   {8, "max", "u32", Atomic::UnsignedMax},
    {9, "and", "b32", Atomic::And},           {10, "or", "b32", Atomic::Or},
    {11, "xor", "b32", Atomic::Xor},          {13, "wrxchg", "b32", Atomic::Swap},
    {16, "cmpst", "b32", Atomic::CompareSwap}};

uint32_t whole_offset(const Ds& fields) {
    return fields.offset1 << 8 | fields.offset0;
}

uint8_t* locate(Wave& wave, uint32_t address, uint32_t size) {
    if (uint64_t{address} + size > wave.shared.size())
        fault("byte %u is outside the workgroup's %zu", address, wave.shared.size());
    return &wave.shared[address];
}

void transfer(Wave& wave, const Ds& fields, const Transfer& kind) {
    const Lanes addresses = wave.vector(fields.address);
    const uint32_t size = std::min<uint32_t>(kind.bytes, kWordBytes),
                   words = divide_up(uint32_t{kind.bytes}, kWordBytes);
    for (unsigned place = 0; place < (kind.pair_stride ? 2 : 1); ++place) {
        const uint32_t offset =
            kind.pair_stride ? (place ? fields.offset1 : fields.offset0) * kind.pair_stride * kind.bytes
                             : whole_offset(fields);
        for (unsigned word = 0; word < words; ++word) {
            for (unsigned lane : SetBits(wave.exec())) {
                uint8_t* bytes = locate(wave, addresses[lane] + offset + word * kWordBytes, size);
                if (kind.stores())
                    std::memcpy(bytes, &wave.vector((place ? fields.data1 : fields.data0) + word)[lane],
                                size);
                else
                    wave.target(fields.to + place * words + word, Counter::Shared)[lane] =
                        read_bits(bytes, 0, size * 8);
            }
        }
    }
}

void modify(Wave& wave, const Ds& fields, Atomic atomic) {
    const Lanes addresses = wave.vector(fields.address), first = wave.vector(fields.data0);
    const Lanes values = atomic == Atomic::CompareSwap ? wave.vector(fields.data1) : first;
    for (unsigned lane : SetBits(wave.exec())) {
        const uint32_t old =
            apply_atomic(atomic, locate(wave, addresses[lane] + whole_offset(fields), kWordBytes),
                         values[lane], first[lane]);
        if (fields.op >= kReturns)
            wave.target(fields.to, Counter::Shared)[lane] = old;
    }
}

// A pattern for each quad, or masks that are and-ed, or-ed and xor-ed with the lane's number.
unsigned swizzled_lane(uint32_t pattern, unsigned lane) {
    if (pattern >> 15)
        return (lane & ~3u) | (pattern >> lane % 4 * 2 & 3);
    return ((lane & pattern) | pattern >> 5) ^ pattern >> 10;
}

// Only within each 32 lanes.
void shuffle(Wave& wave, const Ds& fields, bool is_swizzle) {
    const Lanes addresses = wave.vector(fields.address),
                values = is_swizzle ? addresses : wave.vector(fields.data0);
    for (unsigned lane : SetBits(wave.exec())) {
        const unsigned chosen = is_swizzle ? swizzled_lane(whole_offset(fields), lane)
                                           : (addresses[lane] + whole_offset(fields)) / kWordBytes;
        const unsigned from = (lane & 32) | chosen % 32;
        wave.target(fields.to, Counter::Shared)[lane] = wave.exec() >> from & 1 ? values[from] : 0;
    }
}

} // namespace

Decoded decode(const Ds& fields, const Words&) {
    constexpr uint32_t kSwizzle = 53, kPermuteBackwards = 179;
    const auto counted = [&](const std::string& name, auto run, auto argument) {
        return instruction("ds_" + name, 2, [=](Wave& wave) {
            wave.count(Counter::Shared);
            run(wave, fields, argument);
        });
    };
    if (fields.op == kSwizzle || fields.op == kPermuteBackwards)
        return counted(fields.op == kSwizzle ? "swizzle_b32" : "bpermute_b32", shuffle,
                       fields.op == kSwizzle);
    if (const Transfer* kind = std::ranges::find(kTransfers, fields.op, &Transfer::opcode);
        kind != std::end(kTransfers))
        return counted(kind->name, transfer, *kind);
    const SharedAtomic& atomic = find_operation(kAtomics, fields.op & ~kReturns, "Ds");
    return counted(atomic.name + std::string(fields.op >= kReturns ? "_rtn_" : "_") + atomic.type, modify,
                   atomic.atomic);
}

} // namespace tepui::amd
