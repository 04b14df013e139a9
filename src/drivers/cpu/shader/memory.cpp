// Loads, stores and atomic operations. Outside a buffer a load gives zero and a store is dropped. In memory
// whose size the shader fixes, the APIs leave the result open, so the offset is only clamped.
#include "drivers/cpu/shader/offsets.h"
#include "drivers/cpu/shader/resources.h"
#include "util/bits.h"

namespace tepui::cpu::translation {

namespace {

using ir::AtomicOp;
using ir::Mode;
using simd::Builder;
using simd::Load;

// What a uniform load reads in place of bytes that are out of bounds.
constexpr uint64_t kZeros = 0;

constexpr ir::Modes kWrittenByMany = {Mode::mem_ssbo, Mode::mem_shared, Mode::mem_global};

// Where one component is, in every lane.
struct Places {
    Value base;
    Value offsets;
    Value in_bounds;
    Lanes addresses; // of mem_global where they differ, in place of the base
};

class Access {
public:
    Access(Context& context, const ir::Intrinsic& instr, Value descriptor, Value lanes)
        : context_(context), b_(context.b), instr_(instr), mode_(instr.imm.mode), offset_(instr.source(1)),
          data_(instr.op == ir::Op::store_memory ? instr.source(2) : &instr), bytes_(data_->bit_size / 8),
          lanes_(lanes),
          kind_(instr.effect() == ir::Effect::Pure && !is_global() ? Load::Invariant : Load::Ordered) {
        find_memory(descriptor);
        const uint64_t end = uint64_t{upper_bound(offset_)} + data_->components * bytes_;
        is_inside_ = fixed_size_ && end <= *fixed_size_;
    }

    Operand emit() {
        Operand result;
        for (unsigned component = 0; component < data_->components; ++component) {
            const uint32_t start = component * bytes_;
            if (fixed_size_ && *fixed_size_ < start + bytes_)
                result[component] = constant_lanes(b_, 0, data_->bit_size);
            else if (instr_.op == ir::Op::load_memory)
                result[component] = load(start);
            else if (instr_.op == ir::Op::store_memory)
                store(start, context_.get(data_, component));
            else
                result[component] = atomic();
        }
        return result;
    }

private:
    // A device address is valid only in the lanes that use it.
    bool is_global() const { return instr_.imm.mode == Mode::mem_global; }

    Value load_word64(Value pointer, int64_t offset) const {
        return b_.load_scalar({pointer, offset}, 8, Load::Invariant);
    }

    void find_memory(Value descriptor) {
        const ir::Shader& shader = context_.shader;
        switch (mode_) {
        case Mode::mem_ubo:
        case Mode::mem_ssbo:
            base_ = load_word64(descriptor, offsetof(BufferDescriptor, data));
            buffer_size_ = load_word64(descriptor, offsetof(BufferDescriptor, size));
            break;
        case Mode::mem_push_const:
            base_ = load_word64(context_.bindings, offsetof(Bindings, constants));
            fixed_size_ = context_.environment.constants_size;
            break;
        case Mode::mem_constant:
            base_ = b_.scalar(reinterpret_cast<intptr_t>(shader.constant_data.data()));
            fixed_size_ = shader.constant_data.size();
            break;
        case Mode::mem_shared:
            base_ = context_.shared;
            fixed_size_ = base_ ? shader.info.shared_size : 0;
            break;
        case Mode::function_temp:
            base_ = context_.scratch;
            fixed_size_ = shader.info.scratch_size;
            break;
        default:
            if (context_.plan.is_uniform(instr_.source(0)))
                base_ = first_of(b_, context_.get(instr_.source(0)));
            break;
        }
    }

    // The offsets below this keep the component that begins `start` bytes further inside the buffer.
    Value buffer_limit(uint32_t start) const {
        return b_.s_sub(buffer_size_, b_.s_umin(buffer_size_, b_.scalar(start + bytes_ - 1)));
    }

    uint32_t last_fixed_offset(uint32_t start) const { return *fixed_size_ - start - bytes_; }

    // The sum wraps, unless it is known not to.
    Value scalar_offset() const {
        // A term may have been left behind at a barrier.
        const Sum sum = context_.coroutine ? Sum{offset_, 0} : split_constant(offset_);
        const Value offset = b_.s_add(context_.get_scalar(sum.term), b_.scalar(sum.addend));
        return sum.addend && !is_inside_ ? b_.s_and(offset, b_.scalar(UINT32_MAX)) : offset;
    }

    Value clamped_scalar_offset(uint32_t start) const {
        return is_inside_ ? scalar_offset() : b_.s_umin(scalar_offset(), b_.scalar(last_fixed_offset(start)));
    }

    // Scratch memory holds each word for all lanes together.
    Value interleave(Value offsets) const {
        const Value words = b_.shl(b_.shr(offsets, 2), std::countr_zero(b_.lanes() * kWordBytes));
        const Value first_bytes = b_.iadd(words, b_.shl(b_.lane_index(), 2));
        return bytes_ < kWordBytes ? b_.iadd(first_bytes, b_.iand(offsets, b_.imm(kWordBytes - bytes_)))
                                   : first_bytes;
    }

    Places find_places(uint32_t start) const {
        Places places = {base_, context_.get(offset_).low, b_.mask(true)};
        if (buffer_size_)
            places.in_bounds = b_.ult(places.offsets, b_.splat(buffer_limit(start)));
        else if (is_global())
            places.in_bounds = context_.needed();
        else if (!is_inside_)
            places.offsets = b_.umin(places.offsets, b_.imm(last_fixed_offset(start)));
        places.offsets = b_.iadd(places.offsets, b_.imm(start));
        if (!base_)
            places.addresses = context_.get(instr_.source(0));
        if (mode_ == Mode::function_temp)
            places.offsets = interleave(places.offsets);
        return places;
    }

    // From a 64-bit component's low word to its high word.
    int32_t high_word_distance() const {
        return kWordBytes * (mode_ == Mode::function_temp ? b_.lanes() : 1);
    }

    void for_each_place(const Places& places, Value lanes,
                        FunctionRef<void(Value lane, const simd::Address&)> body) const {
        const LaneArray offsets(b_, {places.offsets});
        const std::optional<LaneArray> addresses =
            places.base ? std::nullopt : std::optional(LaneArray(b_, places.addresses));
        for_each_lane(b_, b_.mask_and(lanes, places.in_bounds), [&](Value lane) {
            body(lane, {addresses ? addresses->read(lane) : places.base, 0, offsets.read(lane)});
        });
    }

    // The address of the whole vector of words, where the offset is uniform in scratch memory; or else empty.
    std::optional<simd::Address> scratch_vector(uint32_t start) const {
        if (mode_ != Mode::function_temp || bytes_ != kWordBytes || !context_.plan.is_uniform(offset_))
            return std::nullopt;
        const Value word = b_.s_shr(clamped_scalar_offset(start), b_.scalar(2));
        return simd::Address(base_, start * b_.lanes(), b_.s_mul(word, b_.scalar(b_.lanes() * kWordBytes)));
    }

    // Invocations often take consecutive words of what they share, which one instruction moves.
    void split_on_consecutive(const Places& places, Value lanes,
                              FunctionRef<void(const simd::Address&)> together,
                              FunctionRef<void()> apart) const {
        if (bytes_ != kWordBytes || !base_ || !kWrittenByMany.has(mode_) ||
            context_.plan.is_uniform(offset_) || data_->components > 1 || known_stride(offset_) > kWordBytes)
            return apart();
        const Value first = b_.first_lane(places.offsets);
        const Value in_order = b_.ieq(places.offsets, b_.iadd(b_.splat(first), b_.shl(b_.lane_index(), 2)));
        b_.if_else(
            b_.all(b_.mask_and(in_order, b_.mask_and(lanes, places.in_bounds))),
            [&] {
                together({base_, 0, first});
            },
            apart);
    }

    Lanes load_uniform(uint32_t start) const {
        const auto buffer_address = [&] {
            const Value inside = b_.s_add(base_, b_.s_add(scalar_offset(), b_.scalar(start)));
            const Value is_valid =
                is_global() ? b_.any(context_.needed()) : b_.s_ult(scalar_offset(), buffer_limit(start));
            return b_.s_select(is_valid, inside, b_.scalar(reinterpret_cast<intptr_t>(&kZeros)));
        };
        const simd::Address address =
            fixed_size_ ? simd::Address(base_, start, clamped_scalar_offset(start)) : buffer_address();
        if (bytes_ == kWordBytes)
            return {b_.load_splat(address, kWordBytes, kind_)};
        return splat_lanes(b_, b_.load_scalar(address, bytes_, kind_), data_->bit_size);
    }

    Lanes load(uint32_t start) const {
        if (const std::optional<simd::Address> address = scratch_vector(start))
            return {b_.load(*address, Load::Ordered)};
        if (base_ && mode_ != Mode::function_temp && context_.plan.is_uniform(offset_))
            return load_uniform(start);
        const Places places = find_places(start);
        if (!base_ || bytes_ < kWordBytes)
            return load_by_lane(places);
        const auto gather = [&](int32_t distance) {
            return b_.gather(b_.s_add(base_, b_.scalar(distance)), places.offsets,
                             fixed_size_ ? Value() : places.in_bounds, kind_);
        };
        if (bytes_ > kWordBytes)
            return {gather(0), gather(high_word_distance())};
        const simd::Variable result = b_.variable(simd::Type::Vector);
        split_on_consecutive(
            places, b_.mask(true),
            [&](const simd::Address& address) { b_.set(result, b_.load(address, Load::Ordered)); },
            [&] { b_.set(result, gather(0)); });
        return {b_.get(result)};
    }

    Lanes load_by_lane(const Places& places) const {
        const LaneArray result(b_, constant_lanes(b_, 0, data_->bit_size));
        const bool is_shared = context_.plan.is_uniform(&instr_);
        const simd::Variable last = b_.variable(b_.scalar(0));
        for_each_place(places, context_.needed(), [&](Value lane, const simd::Address& address) {
            b_.set(last, b_.load_scalar(address, bytes_, Load::Ordered));
            result.write(lane, b_.get(last));
        });
        return is_shared ? splat_lanes(b_, b_.get(last), data_->bit_size) : result.load();
    }

    // Helpers and discarded lanes still own their scratch memory.
    Value storing_lanes() const {
        return mode_ == Mode::function_temp ? context_.running : b_.mask_and(context_.writing(), lanes_);
    }

    void store(uint32_t start, Lanes value) const {
        const Value lanes = storing_lanes();
        if (const std::optional<simd::Address> address = scratch_vector(start)) {
            uint64_t is_on = 0;
            const bool is_whole = b_.is_constant(lanes, &is_on) && is_on;
            return b_.store(*address, is_whole
                                          ? value.low
                                          : b_.select(lanes, value.low, b_.load(*address, Load::Ordered)));
        }
        const Places places = find_places(start);
        const auto scatter = [&] {
            const bool is_split = value.high && mode_ == Mode::function_temp;
            const LaneArray values(b_, value);
            for_each_place(places, lanes, [&](Value lane, simd::Address address) {
                const Value bits = values.read(lane);
                b_.store_scalar(address, is_split ? kWordBytes : bytes_, bits);
                address.offset += high_word_distance();
                if (is_split)
                    b_.store_scalar(address, kWordBytes, b_.s_shr(bits, b_.scalar(32)));
            });
        };
        split_on_consecutive(
            places, lanes, [&](const simd::Address& address) { b_.store(address, value.low); }, scatter);
    }

    Value atomic_at(const simd::Address& address, Value value, Value compared) const {
        const AtomicOp op = instr_.imm.atomic;
        if (mode_ != Mode::mem_shared)
            return update_atomically(b_, op, address, bytes_, value, compared);
        // One thread runs the whole workgroup.
        const Value old = b_.load_scalar(address, bytes_, Load::Ordered);
        b_.store_scalar(address, bytes_, atomic_result(b_, op, bytes_, old, value, compared));
        return old;
    }

    Lanes atomic() const {
        const LaneArray values(b_, context_.get(instr_.source(2)));
        const LaneArray compared(b_, context_.get(instr_.source(instr_.source_count - 1)));
        const LaneArray result(b_, constant_lanes(b_, 0, data_->bit_size));
        for_each_place(find_places(0), storing_lanes(), [&](Value lane, const simd::Address& address) {
            result.write(lane, atomic_at(address, values.read(lane), compared.read(lane)));
        });
        return result.load();
    }

    Context& context_;
    Builder& b_;
    const ir::Intrinsic& instr_;
    Mode mode_;
    const ir::Instr* offset_;
    const ir::Instr* data_; // what is loaded or stored
    uint32_t bytes_;        // of one component
    Value lanes_;
    Load kind_;
    Value base_;        // empty for device addresses that differ
    Value buffer_size_; // empty but for buffers
    std::optional<uint32_t> fixed_size_;
    bool is_inside_ = false; // of the fixed size, whatever the offset turns out to be
};

} // namespace

uint32_t scratch_bytes(const ir::Shader& shader, unsigned lanes) {
    return align_up(shader.info.scratch_size, kWordBytes) * lanes;
}

Operand emit_memory_access(Context& context, const ir::Intrinsic& instr) {
    const bool is_buffer = instr.op == ir::Op::buffer_size || instr.imm.mode == Mode::mem_ubo ||
                           instr.imm.mode == Mode::mem_ssbo;
    return with_descriptors(
        context, instr, {is_buffer ? instr.source(0) : nullptr}, [&](const Descriptors& descriptors) {
            const Value descriptor = descriptors.pointers[0];
            if (instr.op == ir::Op::buffer_size)
                return Operand{context.b.load_splat({descriptor, offsetof(BufferDescriptor, size)},
                                                    kWordBytes, Load::Invariant)};
            return Access(context, instr, descriptor, descriptors.lanes).emit();
        });
}

} // namespace tepui::cpu::translation
