#include "drivers/cpu/fragment/quads.h"

#include "drivers/cpu/job.h"

namespace tepui::cpu {

using simd::Load;
using simd::Value;

Value fragment_constant(simd::Builder& b, size_t offset) {
    return b.load_splat({job_pointer(b, offsetof(FragmentJob, constants)), int64_t(offset)}, 4,
                        Load::Invariant);
}

void Quads::for_each(simd::Builder& b, Batch batch, unsigned samples, FunctionRef<void(Quads&)> body) {
    Quads quads(b, batch, samples);
    if (batch == Batch::Quads)
        quads.loop_over_list(body);
    else
        quads.loop_over_spans(body);
}

void Quads::loop_over_list(FunctionRef<void(Quads&)> body) {
    const Value list = job_pointer(b, offsetof(FragmentJob, batch));
    const Value primitives = job_pointer(b, offsetof(FragmentJob, primitives));
    const simd::Variable next = b.variable(b.scalar(0));
    b.do_while([&] {
        const Value first = b.get(next);
        for (unsigned quad = 0; quad < b.quads(); ++quad) {
            const simd::Address entry(list, quad * sizeof(uint32_t), first, sizeof(uint32_t));
            const auto add_quad = [&](Value& words, Value from) {
                const Value word =
                    b.load_splat({from, entry.offset, first, entry.scale}, sizeof(uint32_t), Load::Constant);
                words = quad == 0 ? word : b.blend(words, word, 0xf << quad * simd::kQuadLanes);
            };
            add_quad(entries_, list);
            if (has_later_samples_)
                add_quad(later_samples_, job_pointer(b, offsetof(FragmentJob, later_samples)));
            offsets_[quad] = b.load_scalar(entry, sizeof(uint16_t), Load::Constant);
            const simd::Address primitive(primitives, quad * sizeof(void*), first, sizeof(void*));
            primitives_[quad] = b.load_scalar(primitive, sizeof(void*), Load::Constant);
        }
        locate(entries_, false);
        body(*this);
        b.set(next, b.s_add(first, b.scalar(b.quads())));
        return b.s_ult(b.get(next), job_scalar(b, offsetof(FragmentJob, count)));
    });
}

void Quads::loop_over_spans(FunctionRef<void(Quads&)> body) {
    const Value spans = job_pointer(b, offsetof(FragmentJob, batch));
    primitives_[0] =
        b.load_scalar(job_pointer(b, offsetof(FragmentJob, primitives)), sizeof(void*), Load::Invariant);
    const simd::Variable next = b.variable(b.scalar(0));
    b.do_while([&] {
        const Value span = b.get(next);
        const auto field = [&](int64_t offset) {
            return b.load_scalar({spans, offset, span, sizeof(Span)}, sizeof(uint16_t), Load::Constant);
        };
        const Value end = field(offsetof(Span, end));
        const simd::Variable offset = b.variable(field(offsetof(Span, begin)));
        locate(b.splat(b.get(offset)), true);
        const simd::Variable x = b.variable(x_);
        b.do_while([&] {
            offsets_[0] = b.get(offset);
            x_ = b.get(x);
            body(*this);
            b.set(x, b.fadd(x_, b.imm_float(2.0f * b.quads())));
            b.set(offset, b.s_add(offsets_[0], b.scalar(b.quads() * kQuadBytes)));
            return b.s_ult(b.get(offset), end);
        });
        b.set(next, b.s_add(span, b.scalar(1)));
        return b.s_ult(b.get(next), job_scalar(b, offsetof(FragmentJob, count)));
    });
}

void Quads::locate(Value offsets, bool side_by_side) {
    std::array<uint32_t, simd::kMaxLanes> lane_x{};
    std::array<uint32_t, simd::kMaxLanes> lane_y{};
    for (unsigned lane = 0; lane < b.lanes(); ++lane) {
        const unsigned quad_x = side_by_side ? lane / simd::kQuadLanes * 2 : 0;
        lane_x[lane] = std::bit_cast<uint32_t>(static_cast<float>(quad_x + (lane & 1)));
        lane_y[lane] = std::bit_cast<uint32_t>(static_cast<float>(lane >> 1 & 1));
    }
    const auto coordinate = [&](int quad_pitch, int limit, const uint32_t* in_vector, int64_t tile_origin) {
        const Value bytes = b.i2f(b.iand(offsets, b.imm(limit - quad_pitch)));
        const Value first = b.fadd(job_word(b, tile_origin), b.pattern({in_vector, b.lanes()}));
        return b.fma(bytes, b.imm_float(2.0f / static_cast<float>(quad_pitch)), first);
    };
    x_ = coordinate(kQuadBytes, kQuadRowBytes, lane_x.data(), offsetof(FragmentJob, tile_x));
    y_ = coordinate(kQuadRowBytes, kSpareQuadOffset, lane_y.data(), offsetof(FragmentJob, tile_y));
}

Value Quads::coverage(Value sample) const {
    if (batch_ == Batch::Spans)
        return b.mask(true);
    constexpr uint32_t kFirst = 1 << kQuadCoverageShift;
    constexpr uint32_t kPixelBits[] = {kFirst, kFirst << 1, kFirst << 2, kFirst << 3};
    const Value bit = b.shl(b.pattern(kPixelBits), b.shl(b.iand(sample, b.imm(kEntrySamples - 1)), 2));
    const Value bits = has_later_samples_
                           ? b.select(b.ilt(sample, b.imm(kEntrySamples)), entries_, later_samples_)
                           : entries_;
    return b.ieq(b.iand(bits, bit), bit);
}

Value Quads::primitive_word(size_t offset) const {
    if (batch_ == Batch::Spans)
        return b.load_splat({primitives_[0], int64_t(offset)}, sizeof(uint32_t), Load::Invariant);
    // Neighbouring words share these loads.
    const auto group = static_cast<int64_t>(offset / sizeof(Float4) * sizeof(Float4));
    Value words = b.load_splat({primitives_[0], group}, sizeof(Float4), Load::Constant);
    for (unsigned quad = 1; quad < b.quads(); ++quad)
        words = b.load_piece(words, {primitives_[quad], group}, sizeof(Float4), quad, Load::Constant);
    const unsigned lane = offset % sizeof(Float4) / sizeof(uint32_t);
    return b.quad_swizzle(words, lane, lane, lane, lane);
}

Value Quads::load(Value planes, int plane_offset) const {
    if (batch_ == Batch::Spans)
        return b.load({planes, plane_offset, offsets_[0]}, Load::Ordered);
    Value value = b.load_splat({planes, plane_offset, offsets_[0]}, kQuadBytes, Load::Ordered);
    for (unsigned quad = 1; quad < b.quads(); ++quad)
        value = b.load_piece(value, {planes, plane_offset, offsets_[quad]}, kQuadBytes, quad, Load::Ordered);
    return value;
}

void Quads::store(Value planes, int plane_offset, Value value) const {
    if (batch_ == Batch::Spans)
        return b.store({planes, plane_offset, offsets_[0]}, value);
    for (unsigned quad = 0; quad < b.quads(); ++quad)
        b.store_piece({planes, plane_offset, offsets_[quad]}, value, kQuadBytes, quad);
}

} // namespace tepui::cpu
