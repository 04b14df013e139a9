#include "drivers/cpu/fragment/depth_stencil.h"

#include "util/bits.h"

#include <cmath>

namespace tepui::cpu {

using hal::CompareOp;
using hal::StencilOp;
using simd::Value;

namespace {

constexpr unsigned kWordBits = 32;
constexpr uint32_t kLargestStencil = 0xff;

Value compare(simd::Builder& b, CompareOp op, bool floats, Value incoming, Value stored) {
    const auto less = [&](Value x, Value y) { return floats ? b.flt(x, y) : b.ilt(x, y); };
    const auto equal = [&] { return floats ? b.feq(incoming, stored) : b.ieq(incoming, stored); };
    switch (op) {
    case CompareOp::Never: return b.mask(false);
    case CompareOp::Less: return less(incoming, stored);
    case CompareOp::Equal: return equal();
    case CompareOp::LessEqual: return b.mask_not(less(stored, incoming));
    case CompareOp::Greater: return less(stored, incoming);
    case CompareOp::NotEqual: return b.mask_not(equal());
    case CompareOp::GreaterEqual: return b.mask_not(less(incoming, stored));
    case CompareOp::Always: break;
    }
    return b.mask(true);
}

} // namespace

uint32_t encode_depth(const Channel& field, float depth) {
    if (field.type == ChannelType::Float)
        return std::bit_cast<uint32_t>(depth);
    const float clamped = std::fmin(std::fmax(depth, 0.0f), 1.0f);
    return static_cast<uint32_t>(roundevenf(clamped * static_cast<float>(low_bits(field.bits))));
}

DepthStencilTest::DepthStencilTest(simd::Builder& builder, const Quads& quads, const FragmentKey& key,
                                   Value planes, Value depth, Value stencil_reference)
    : b(builder), quads_(quads), key_(key), format_(describe(key.layout.formats[kDepthAttachment])),
      planes_(planes), in_bounds_(b.mask(true)), depth_passed_(in_bounds_), stencil_passed_(in_bounds_) {
    if (key.uses_depth()) {
        const bool floats = format_.depth.type == ChannelType::Float;
        const Value stored = load_field(format_.depth);
        const Value raised = b.fmax(depth, fragment_constant(b, offsetof(FragmentConstants, min_depth)));
        depth_ = encode_depth(b.fmin(raised, fragment_constant(b, offsetof(FragmentConstants, max_depth))));
        if (key.depth_bounds) {
            const Value low =
                encode_depth(fragment_constant(b, offsetof(FragmentConstants, min_depth_bound)));
            const Value high =
                encode_depth(fragment_constant(b, offsetof(FragmentConstants, max_depth_bound)));
            in_bounds_ = b.mask_and(compare(b, CompareOp::LessEqual, floats, low, stored),
                                    compare(b, CompareOp::GreaterEqual, floats, high, stored));
        }
        depth_passed_ = b.mask_and(in_bounds_, compare(b, key.depth_compare, floats, depth_, stored));
    }
    if (key.uses_stencil()) {
        stencil_ = load_field(format_.stencil);
        reference_ = stencil_reference ? b.iand(stencil_reference, b.imm(kLargestStencil))
                                       : stencil_constant(offsetof(FragmentConstants::Stencil, reference));
        const Value mask = stencil_constant(offsetof(FragmentConstants::Stencil, compare_mask));
        stencil_passed_ = b.sign_mask(by_face([&](unsigned face) {
            const CompareOp op = key.stencil[face].compare;
            return b.mask_to_vector(compare(b, op, false, b.iand(reference_, mask), b.iand(stencil_, mask)));
        }));
    }
}

void DepthStencilTest::write(Value covered) {
    const std::array<Value, 2> loaded = words_;
    if (key_.depth_write)
        replace_field(format_.depth, b.mask_and(covered, passed()), depth_);
    if (key_.writes_stencil()) {
        const Value updated = by_face([&](unsigned face) {
            const StencilKey& ops = key_.stencil[face];
            return b.select(stencil_passed_, b.select(depth_passed_, apply(ops.pass), apply(ops.depth_fail)),
                            apply(ops.fail));
        });
        const Value mask = stencil_constant(offsetof(FragmentConstants::Stencil, write_mask));
        replace_field(format_.stencil, b.mask_and(covered, in_bounds_),
                      b.ior(b.iand(updated, mask), b.and_not(stencil_, mask)));
    }
    for (unsigned word = 0; word < words_.size(); ++word) {
        if (words_[word] != loaded[word])
            quads_.store(planes_, key_.layout.offset(kDepthAttachment, word), words_[word]);
    }
}

Value DepthStencilTest::load_field(const Channel& field) {
    const unsigned word = field.offset / kWordBits;
    if (!words_[word])
        words_[word] = quads_.load(planes_, key_.layout.offset(kDepthAttachment, word));
    return b.iand(b.shr(words_[word], field.offset % kWordBits), b.imm(low_bits(field.bits)));
}

void DepthStencilTest::replace_field(const Channel& field, Value mask, Value value) {
    Value& word = words_[field.offset / kWordBits];
    const unsigned shift = field.offset % kWordBits;
    const bool shares_word =
        format_.depth.bits && format_.stencil.bits && format_.block_bytes <= sizeof(uint32_t);
    const Value others = shares_word ? b.iand(word, b.imm(~(low_bits(field.bits) << shift))) : b.imm(0);
    word = b.select(mask, b.ior(others, b.shl(value, shift)), word);
}

Value DepthStencilTest::encode_depth(Value depth) {
    if (format_.depth.type == ChannelType::Float)
        return depth;
    return b.f2i_round(b.fmul(depth, b.imm_float(static_cast<float>(low_bits(format_.depth.bits)))));
}

Value DepthStencilTest::by_face(FunctionRef<Value(unsigned face)> value_of) {
    const Value front = value_of(static_cast<unsigned>(hal::Face::Front));
    const Value back = value_of(static_cast<unsigned>(hal::Face::Back));
    if (front == back)
        return front;
    return b.select(b.sign_mask(quads_.primitive_word(offsetof(Primitive, back_facing))), back, front);
}

Value DepthStencilTest::stencil_constant(size_t offset) {
    return by_face([&](unsigned face) {
        return fragment_constant(b, offsetof(FragmentConstants, stencil) +
                                        face * sizeof(FragmentConstants::Stencil) + offset);
    });
}

// Bits above the eighth are dropped by the write mask.
Value DepthStencilTest::apply(StencilOp op) {
    switch (op) {
    case StencilOp::Keep: break;
    case StencilOp::Zero: return b.imm(0);
    case StencilOp::Replace: return reference_;
    case StencilOp::Increment: return b.add_sat_u8(stencil_, b.imm(1));
    case StencilOp::Decrement: return b.sub_sat_u8(stencil_, b.imm(1));
    case StencilOp::Invert: return b.ixor(stencil_, b.imm(kLargestStencil));
    case StencilOp::IncrementWrap: return b.iadd(stencil_, b.imm(1));
    case StencilOp::DecrementWrap: return b.isub(stencil_, b.imm(1));
    }
    return stencil_;
}

} // namespace tepui::cpu
