// Loads, stores and atomics in buffers, in global and scratch memory, and by the scalar unit.

#include "util/bits.h"
#include "util/function_ref.h"
#include "virtual_gpu/amd/shader/accesses.h"
#include "virtual_gpu/amd/shader/instruction.h"

namespace tepui::amd {

namespace {

constexpr uint32_t kFirstAtomic = 48, kFormatted = 8, kHasHalves = 128;

// Buffers and global memory number these alike.
struct Transfer {
    uint32_t opcode;
    const char* name;
    uint8_t bytes;
    bool stores = false;
    bool is_signed = false;
    int8_t half = -1; // of the register, if the other is left alone
};

constexpr Transfer kTransfers[] = {{8, "load_ubyte", 1},
                                   {9, "load_sbyte", 1, false, true},
                                   {10, "load_ushort", 2},
                                   {11, "load_sshort", 2, false, true},
                                   {12, "load_dword", 4},
                                   {13, "load_dwordx2", 8},
                                   {14, "load_dwordx4", 16},
                                   {15, "load_dwordx3", 12},
                                   {24, "store_byte", 1, true},
                                   {25, "store_byte_d16_hi", 1, true, false, 1},
                                   {26, "store_short", 2, true},
                                   {27, "store_short_d16_hi", 2, true, false, 1},
                                   {28, "store_dword", 4, true},
                                   {29, "store_dwordx2", 8, true},
                                   {30, "store_dwordx4", 16, true},
                                   {31, "store_dwordx3", 12, true},
                                   {32, "load_ubyte_d16", 1, false, false, 0},
                                   {33, "load_ubyte_d16_hi", 1, false, false, 1},
                                   {36, "load_short_d16", 2, false, false, 0},
                                   {37, "load_short_d16_hi", 2, false, false, 1}};

// The address of some bytes of a lane's access; nothing if they are out of bounds.
using Locate = FunctionRef<std::optional<uint64_t>(unsigned lane, uint32_t offset, uint32_t size)>;

void transfer(Wave& wave, const Transfer& kind, unsigned data, Locate locate) {
    const uint32_t size = std::min<uint32_t>(kind.bytes, kWordBytes), shift = kind.half == 1 ? 16 : 0;
    if (!kind.stores)
        wave.count(Counter::Vector);
    for (unsigned word = 0; word * kWordBytes < kind.bytes; ++word) {
        Lanes* target = kind.stores ? nullptr : &wave.target(data + word, Counter::Vector);
        for (unsigned lane : SetBits(wave.exec())) {
            const std::optional<uint64_t> address = locate(lane, word * kWordBytes, size);
            uint32_t value = kind.stores ? wave.vector(data + word)[lane] >> shift : 0;
            if (address && kind.stores)
                std::memcpy(wave.memory.writable(*address, size, "a store").data(), &value, size);
            else if (address)
                std::memcpy(&value, wave.memory.readable(*address, size, "a load").data(), size);
            if (kind.is_signed)
                value = sign_extend(value, size * 8);
            if (target)
                (*target)[lane] =
                    kind.half < 0 ? value : value << shift | ((*target)[lane] & 0xffff0000u >> shift);
        }
    }
}

// An access without a format.
struct PlainAccess {
    explicit PlainAccess(uint32_t opcode)
        : kind(opcode < kFirstAtomic ? &find_operation(kTransfers, opcode, "a memory access") : nullptr),
          atomic(kind ? nullptr : &find_atomic(opcode - kFirstAtomic)) {}

    std::string name() const { return kind ? kind->name : std::string("atomic_") + atomic->name; }

    void run(Wave& wave, unsigned data, unsigned to, bool returns, Locate locate) const {
        if (kind)
            return transfer(wave, *kind, kind->stores ? data : to, locate);
        const Lanes values = wave.vector(data),
                    comparands = wave.vector(data + (atomic->atomic == Atomic::CompareSwap));
        if (returns)
            wave.count(Counter::Vector);
        for (unsigned lane : SetBits(wave.exec())) {
            const std::optional<uint64_t> address = locate(lane, 0, kWordBytes);
            uint32_t old = 0;
            if (address)
                old = apply_atomic(atomic->atomic,
                                   wave.memory.writable(*address, kWordBytes, "an atomic").data(),
                                   values[lane], comparands[lane]);
            if (returns)
                wave.target(to, Counter::Vector)[lane] = old;
        }
    }

    const Transfer* kind;
    const AtomicOperation* atomic;
};

// Where each lane of a Mubuf or Mtbuf points.
class BufferAddresses {
public:
    template <typename Fields>
    BufferAddresses(const Wave& wave, const Fields& fields)
        : buffer(wave.descriptor<BufferDescriptor>(fields.descriptor)), offset_(fields.offset),
          scalar_offset_(wave.scalar(fields.scalar_offset)) {
        if (fields.has_index)
            indices_ = wave.vector(fields.address);
        if (fields.has_offset)
            offsets_ = wave.vector(fields.address + fields.has_index);
        if (buffer.records && !buffer.resource_level)
            fault("a buffer's descriptor lacks its resource level");
    }

    std::optional<uint64_t> operator()(unsigned lane, uint32_t part, uint32_t size) const {
        const uint64_t index = indices_[lane] + (buffer.adds_lane ? lane : 0);
        const uint64_t offset = offsets_[lane] + offset_ + part;
        if (!is_inside(index, offset + size))
            return {};
        const uint64_t base = join(buffer.low, buffer.high) + scalar_offset_;
        if (!buffer.swizzled)
            return virtual_address(base + index * buffer.stride + offset);
        // The words of a group of records are interleaved.
        const uint64_t group = 1u << buffer.log_index_stride;
        return virtual_address(base +
                               (index / group * buffer.stride + offset / kWordBytes * kWordBytes) * group +
                               index % group * kWordBytes + offset % kWordBytes);
    }

    const BufferDescriptor buffer;

private:
    bool is_inside(uint64_t index, uint64_t end) const {
        switch (buffer.bounds) {
        case Bounds::IndexAndOffset: return index < buffer.records && end <= buffer.stride;
        case Bounds::Index: return index < buffer.records;
        case Bounds::None: return buffer.records;
        default: return end + (buffer.swizzled ? 0 : scalar_offset_) <= buffer.records;
        }
    }

    const uint32_t offset_, scalar_offset_;
    Lanes indices_{}, offsets_{};
};

// The opcode has the count of components, less one, and then a bit for a store.
void access_formatted(Wave& wave, const BufferAddresses& addresses, uint32_t opcode, unsigned data,
                      uint32_t code, const Selects& selects) {
    const unsigned count = opcode % 4 + 1;
    const bool stores = opcode & 4, has_halves = opcode & kHasHalves;
    const ElementFormat* format = code ? &element_format(code, wave.usage) : nullptr;
    const uint32_t size = format ? describe(format->format).block_bytes : 0,
                   alignment = format ? format->alignment() : 1;
    if (!stores)
        wave.count(Counter::Vector);
    for (unsigned lane : SetBits(wave.exec())) {
        const std::optional<uint64_t> address = format ? addresses(lane, 0, size) : std::nullopt;
        if (address && *address % alignment)
            fault("an element is not aligned to its components");
        Components values{};
        if (stores) {
            for (unsigned index = 0; format && index < count; ++index)
                values[index] = !has_halves
                                    ? wave.vector(data + index)[lane]
                                    : widen(wave.vector(data + index / 2)[lane] >> index % 2 * 16, *format);
            if (address)
                write_element(*format, unselect(selects, values),
                              wave.memory.writable(*address, size, "a store").data());
            continue;
        }
        if (address)
            values = read_element(*format, wave.memory.readable(*address, size, "a load").data());
        values = select(selects, values, format && describe(format->format).is_integer());
        for (unsigned index = 0; index < count; ++index) {
            uint32_t& word = wave.target(data + (has_halves ? index / 2 : index), Counter::Vector)[lane];
            if (has_halves)
                write_bits(&word, index % 2 * 16, 16, format ? narrow(values[index], *format) : 0);
            else
                word = values[index];
        }
    }
}

std::string formatted_name(uint32_t opcode) {
    return (opcode & 4 ? "store_format_" : "load_format_") + std::string(opcode & kHasHalves ? "d16_" : "") +
           std::string("xyzw", opcode % 4 + 1);
}

void load_scalars(Wave& wave, const Smem& fields, bool is_buffer, unsigned count) {
    const uint64_t offset =
        (int64_t{fields.offset} + wave.scalar(fields.scalar_offset)) & ~uint64_t{kWordBytes - 1};
    const uint64_t base = virtual_address(wave.scalar64(fields.base));
    uint64_t size = UINT64_MAX;
    if (is_buffer) {
        const auto buffer = wave.descriptor<BufferDescriptor>(fields.base);
        size = uint64_t{buffer.records} * std::max(buffer.stride, 1u);
    }
    wave.count(Counter::Scalar);
    for (unsigned word = 0; word < count; ++word) {
        const uint64_t at = offset + word * kWordBytes;
        wave.set_scalar(fields.data + word,
                        at < size ? wave.memory.read<uint32_t>(base + at, "a scalar load") : 0,
                        Counter::Scalar);
    }
}

} // namespace

Decoded decode(const Mubuf& fields, const Words&) {
    constexpr uint32_t kInvalidateL0 = 113, kInvalidateL1 = 114;
    if (fields.op == kInvalidateL0 || fields.op == kInvalidateL1)
        return instruction(fields.op == kInvalidateL0 ? "buffer_gl0_inv" : "buffer_gl1_inv", 2, [](Wave&) {});
    if ((fields.op & ~kHasHalves) < kFormatted) {
        return instruction("buffer_" + formatted_name(fields.op), 2, [=](Wave& wave) {
            const BufferAddresses addresses(wave, fields);
            const BufferDescriptor& buffer = addresses.buffer;
            access_formatted(wave, addresses, fields.op, fields.data, buffer.format,
                             {buffer.x, buffer.y, buffer.z, buffer.w});
        });
    }
    const PlainAccess access(fields.op);
    return instruction("buffer_" + access.name(), 2, [=, has_run = std::make_shared<bool>()](Wave& wave) {
        const BufferAddresses addresses(wave, fields);
        // A ring is also swizzled, and has a stride.
        const bool is_scratch = addresses.buffer.swizzled && !addresses.buffer.stride;
        if (!std::exchange(*has_run, true) && is_scratch && access.kind && access.kind->stores)
            wave.usage.note_spill();
        access.run(wave, fields.data, fields.data, fields.glc, addresses);
    });
}

Decoded decode(const Mtbuf& fields, const Words&) {
    if (fields.has_halves)
        fault("Mtbuf with halves is unknown");
    return instruction("tbuffer_" + formatted_name(fields.op), 2, [=](Wave& wave) {
        access_formatted(wave, BufferAddresses(wave, fields), fields.op, fields.data, fields.format,
                         {Select::X, Select::Y, Select::Z, Select::W});
    });
}

Decoded decode(const Flat& fields, const Words&) {
    const PlainAccess access(fields.op);
    const bool is_global = fields.segment == Segment::Global;
    return instruction((is_global ? "global_" : "scratch_") + access.name(), 2, [=](Wave& wave) {
        const bool has_base = fields.base < kNull;
        const Lanes low = is_global || fields.base == kNull ? wave.vector(fields.address) : Lanes{};
        const Lanes high = is_global && !has_base ? wave.vector(fields.address + 1) : Lanes{};
        const uint64_t base = !has_base   ? 0
                              : is_global ? wave.scalar64(fields.base)
                                          : wave.scalar(fields.base);
        access.run(wave, fields.data, fields.to, fields.glc, [&](unsigned lane, uint32_t part, uint32_t) {
            const uint64_t address = base + join(low[lane], high[lane]) + fields.offset + part;
            const uint64_t word = low_word(address) / kWordBytes * wave.lane_count + lane;
            return std::optional(virtual_address(
                is_global ? address : wave.scratch_base + word * kWordBytes + address % kWordBytes));
        });
    });
}

Decoded decode(const Smem& fields, const Words&) {
    constexpr uint32_t kFirstOfBuffers = 8, kInvalidate = 32;
    if (fields.op == kInvalidate)
        return instruction("s_dcache_inv", 2, [](Wave&) {});
    if (fields.op >= 2 * kFirstOfBuffers || fields.op % kFirstOfBuffers > 4)
        fault("Smem has the unknown opcode 0x%x", fields.op);
    const bool is_buffer = fields.op >= kFirstOfBuffers;
    const unsigned count = 1u << fields.op % kFirstOfBuffers;
    const std::string name = std::string(is_buffer ? "s_buffer_load_dword" : "s_load_dword") +
                             (count > 1 ? "x" + std::to_string(count) : "");
    return instruction(name, 2, [=](Wave& wave) { load_scalars(wave, fields, is_buffer, count); });
}

} // namespace tepui::amd
