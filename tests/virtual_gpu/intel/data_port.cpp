// Loads, stores and atomics: of buffers, images, shared memory, scratch and plain addresses.

#include "format/convert.h"
#include "util/bits.h"
#include "virtual_gpu/intel/thread.h"

namespace tepui::intel::model {

namespace {

constexpr unsigned kBlockBytes = 16;

uint32_t combine(AtomicOperation operation, uint32_t old, uint32_t first, uint32_t second) {
    switch (operation) {
        using enum AtomicOperation;
    case And: return old & first;
    case Or: return old | first;
    case Xor: return old ^ first;
    case Exchange: return first;
    case Increment: return old + 1;
    case Add: return old + first;
    case Subtract: return old - first;
    case SignedMax: return std::max(static_cast<int32_t>(old), static_cast<int32_t>(first));
    case SignedMin: return std::min(static_cast<int32_t>(old), static_cast<int32_t>(first));
    case UnsignedMax: return std::max(old, first);
    case UnsignedMin: return std::min(old, first);
    case CompareExchange: return old == first ? second : old;
    default: return old - 1;
    }
}

unsigned operand_count(AtomicOperation operation) {
    using enum AtomicOperation;
    return operation == CompareExchange
               ? 2
               : operation != Increment && operation != Decrement && operation != DecrementFirst;
}

// A format that typed loads do not know comes as its bits: by channel if those are of one size, else as a
// word.
Color load_texel(const Surface& surface, const Texel& at) {
    if (hardware_format(surface.layout.format)->uses & Loads)
        return Color::from_floats(surface.read(at));
    const unsigned size = surface.info->color[0].bits, total = 8 * surface.info->block_bytes;
    const unsigned width = size % 8 ? total : size;
    Color color;
    for (unsigned channel = 0; channel < total / width; ++channel)
        color.bits[channel] = read_bits(surface.bytes(at), channel * width, width);
    return color;
}

class DataRequest {
public:
    DataRequest(Environment& environment, const Request& request)
        : environment_(environment), machine_(environment.machine), request_(request) {}

    void serve() {
        const uint32_t* control = &request_.lengths.control;
        if (request_.unit == Unit::Data1)
            return serve(machine_.usage.decode<Data1Message>(control));
        if (*control >> (ScratchMessage::kBits - 1) == 0)
            return serve(machine_.usage.decode<Data0Message>(control));
        const auto message = machine_.usage.decode<ScratchMessage>(control);
        surface_ = static_cast<uint32_t>(SpecialSurface::Stateless);
        move_block(message.offset * kRegisterBytes, kRegisterWords << message.log2_registers, message.writes);
    }

private:
    uint32_t header(HeaderWord word) const {
        if (request_.header.empty())
            fault("a message lacks its header");
        return request_.header[word];
    }

    void set_lanes(unsigned lanes) {
        if (lanes != std::max(request_.lanes, kRegisterWords))
            fault("a data message has other lanes than its instruction");
        lanes_ = lanes;
    }

    // Null if it is outside the buffer.
    uint8_t* bytes(uint64_t offset, unsigned size) const {
        if (offset % size && size == kWordBytes && !is_unaligned_)
            fault("a data message's address is not aligned");
        if (is_far_)
            return machine_.memory.writable(offset & kAddressMask, size, "a shader's pointer").data();
        if (SpecialSurface{surface_} == SpecialSurface::Shared)
            return offset + size <= environment_.shared_memory.size() ? &environment_.shared_memory[offset]
                                                                      : nullptr;
        if (surface_ > static_cast<uint32_t>(SpecialSurface::Bindless)) {
            const uint64_t base =
                machine_.context.bases.general + (header(kScratchWord) & ~(kSmallestScratch - 1));
            const bool fits = offset + size <= kSmallestScratch << (header(kSamplersWord) & 0xf);
            return fits ? machine_.memory.writable((base + offset) & kAddressMask, size, "scratch").data()
                        : nullptr;
        }
        const Surface& surface = environment_.surface(surface_, request_.extension);
        if (!surface.is_null() && !surface.is_buffer())
            fault("an untyped message names an image");
        if (offset + size > uint64_t{surface.element_count()} * surface.state.pitch)
            return nullptr;
        return machine_.memory.writable((surface.state.address + offset) & kAddressMask, size, "a buffer")
            .data();
    }

    void move(uint64_t offset, unsigned size, bool writes, size_t index) const {
        uint32_t value = writes ? request_.word(address_words_ + index) : 0;
        if (uint8_t* place = bytes(offset, size))
            writes ? std::memcpy(place, &value, size) : std::memcpy(&value, place, size);
        if (!writes)
            request_.respond(index, value);
    }

    uint64_t address(unsigned lane) const {
        return is_far_ ? request_.word(2 * lane) | uint64_t{request_.word(2 * lane + 1)} << 32
                       : request_.word(lane);
    }

    void move_block(uint64_t offset, unsigned words, bool writes) const {
        for (unsigned index = 0; index < words; ++index) {
            if (!writes || request_.mask >> index % request_.lanes & 1)
                move(offset + index * kWordBytes, kWordBytes, writes, index);
        }
    }
    static unsigned block_words(uint32_t control) {
        return kBlockBytes / kWordBytes << std::max<int>(control % 8 - 1, 0);
    }

    void scatter(unsigned lanes, unsigned scale, unsigned size, uint32_t channels, bool writes) {
        set_lanes(lanes);
        address_words_ = lanes << is_far_;
        unsigned row = 0;
        for (unsigned channel : SetBits(channels)) {
            for (unsigned lane : SetBits(request_.mask))
                move(address(lane) * scale + channel * kWordBytes, size, writes, row * lanes + lane);
            ++row;
        }
    }

    // The coordinates are as many as the message has room for.
    std::optional<Texel> texel(const Surface& surface, unsigned lane) const {
        const auto coordinate = [&](unsigned axis) {
            return axis * lanes_ < address_words_ ? request_.word(axis * lanes_ + lane) : 0;
        };
        const SurfaceState& state = surface.state;
        const bool is_1d = state.kind == SurfaceKind::D1 || surface.is_buffer();
        const Texel at{coordinate(0), is_1d ? 0 : coordinate(1), coordinate(is_1d ? 1 : 2),
                       state.first_level};
        const hal::Extent3D extent = surface.extent(at.level);
        if (surface.is_null() || at.x >= extent.width || at.y >= extent.height || at.layer >= extent.depth)
            return std::nullopt;
        return Texel{at.x, at.y, at.layer + state.first_layer, at.level};
    }

    const Surface& image(bool is_second_half, unsigned data_rows) {
        set_lanes(kRegisterWords);
        if (is_second_half != (request_.first_lane / kRegisterWords % 2))
            fault("a typed message names the wrong half of the lanes");
        address_words_ =
            request_.payload.size() - std::min<size_t>(data_rows * lanes_, request_.payload.size());
        return environment_.surface(surface_, request_.extension);
    }

    void move_texels(const ChannelControl& control, bool writes) {
        const uint32_t channels = ~control.skipped_channels & 0xf;
        const Surface& surface = image(control.lanes == 2, writes ? std::popcount(channels) : 0);
        surface.require(Writes, "a storage image");
        for (unsigned lane : SetBits(request_.mask)) {
            const std::optional<Texel> at = texel(surface, lane);
            Color color = at && !writes ? load_texel(surface, *at) : Color{};
            size_t index = lane;
            for (unsigned channel : SetBits(channels)) {
                if (writes)
                    color.bits[channel] = request_.word(address_words_ + index);
                else
                    request_.respond(index, color.bits[channel]);
                index += lanes_;
            }
            if (at && writes)
                pack_color(surface.layout.format, color, surface.bytes(*at));
        }
    }

    void update(const AtomicControl& control, unsigned lane, uint8_t* place) const {
        const auto operand = [&](unsigned index) {
            return index < operand_count(control.operation)
                       ? request_.word(address_words_ + index * lanes_ + lane)
                       : 0;
        };
        uint32_t old = 0;
        if (place)
            std::memcpy(&old, place, kWordBytes);
        const uint32_t value = combine(control.operation, old, operand(0), operand(1));
        if (place)
            std::memcpy(place, &value, kWordBytes);
        if (control.returns)
            request_.respond(lane, control.operation == AtomicOperation::DecrementFirst ? value : old);
    }

    void atomic(const AtomicControl& control, bool is_typed) {
        const Surface* surface =
            is_typed ? &image(control.variant, operand_count(control.operation)) : nullptr;
        if (!is_typed) {
            set_lanes(control.variant || is_far_ ? 8 : 16);
            address_words_ = lanes_ << is_far_;
        }
        for (unsigned lane : SetBits(request_.mask)) {
            const std::optional<Texel> at = surface ? texel(*surface, lane) : std::nullopt;
            update(control, lane,
                   !surface ? bytes(address(lane), kWordBytes)
                   : at     ? surface->bytes(*at)
                            : nullptr);
        }
    }

    void serve(const Data0Message& message) {
        surface_ = message.surface;
        const unsigned lanes = message.control & 1 ? 16 : 8;
        const bool writes = message.operation >= Data0Operation::WriteBlock;
        switch (message.operation) {
            using enum Data0Operation;
        case Fence: return;
        case ReadUnalignedBlock: return move_block(header(kOptionsWord), block_words(message.control), false);
        case ReadBlock:
        case WriteBlock:
            return move_block(uint64_t{header(kOptionsWord)} * kBlockBytes, block_words(message.control),
                              writes);
        case ReadWords:
        case WriteWords: return scatter(lanes, kWordBytes, kWordBytes, 1, writes);
        default:
            is_unaligned_ = true;
            return scatter(lanes, 1, 1 << machine_.usage.decode<ByteControl>(&message.control).log2_bytes, 1,
                           writes);
        }
    }

    void serve(const Data1Message& message) {
        using enum Data1Operation;
        surface_ = message.surface;
        is_far_ = message.operation >= ReadFarBytes;
        const Data1Operation operation = message.operation;
        const auto channels = from_word<ChannelControl>(message.control);
        switch (operation) {
        case Atomic:
        case AtomicFar:
        case AtomicTyped:
            return atomic(machine_.usage.decode<AtomicControl>(&message.control), operation == AtomicTyped);
        case ReadTyped:
        case WriteTyped: return move_texels(channels, operation == WriteTyped);
        case ReadFarBlock:
        case WriteFarBlock:
            return move_block(header(HeaderWord{0}) | uint64_t{header(HeaderWord{1})} << 32,
                              block_words(message.control), operation == WriteFarBlock);
        case ReadFarBytes:
        case WriteFarBytes: {
            const auto control = machine_.usage.decode<FarByteControl>(&message.control);
            is_unaligned_ = true;
            return scatter(control.sixteen_lanes ? 16 : 8, 1, 1 << control.log2_bytes, 1,
                           operation == WriteFarBytes);
        }
        default:
            return scatter(channels.lanes == 1 ? 16 : 8, 1, kWordBytes, ~channels.skipped_channels & 0xf,
                           operation == Write || operation == WriteFar);
        }
    }

    Environment& environment_;
    const Machine& machine_;
    const Request& request_;
    uint32_t surface_ = 0;
    unsigned lanes_ = 0, address_words_ = 0;
    bool is_far_ = false, is_unaligned_ = false;
};

} // namespace

void access_data(Environment& environment, const Request& request) {
    DataRequest(environment, request).serve();
}

} // namespace tepui::intel::model
