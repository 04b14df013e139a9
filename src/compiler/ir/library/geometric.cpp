#include "compiler/ir/library.h"
#include "compiler/ir/library/number.h"

namespace tepui::ir::library {

Value length(Builder& b, Value x) {
    return x->components == 1 ? b.fabs(x) : b.fsqrt(dot(b, x, x));
}

Value distance(Builder& b, Value x, Value y) {
    return length(b, b.fsub(x, y));
}

Value normalize(Builder& b, Value x) {
    return x->components == 1 ? b.fsign(x) : b.fmul(x, b.frsq(dot(b, x, x)));
}

Value cross(Builder& b, Value x, Value y) {
    static constexpr uint8_t kYzx[] = {1, 2, 0};
    static constexpr uint8_t kZxy[] = {2, 0, 1};
    const Value forward = b.fmul(b.swizzle(x, kYzx), b.swizzle(y, kZxy));
    return b.fsub(forward, b.fmul(b.swizzle(x, kZxy), b.swizzle(y, kYzx)));
}

Value face_forward(Builder& b, Value normal, Value incident, Value reference) {
    const Value faces = b.flt(dot(b, reference, incident), number(b, 0, normal));
    return b.bcsel(faces, normal, b.fneg(normal));
}

Value reflect(Builder& b, Value incident, Value normal) {
    const Value scale = b.fmul(dot(b, normal, incident), number(b, 2, normal));
    return b.fsub(incident, b.fmul(normal, scale));
}

Value refract(Builder& b, Value incident, Value normal, Value eta) {
    // SPIR-V lets eta have a size of its own.
    if (eta->bit_size != incident->bit_size)
        eta = b.convert(Op::f2f, eta, incident->bit_size);
    const Value zero = number(b, 0, eta);
    const Value one = number(b, 1, eta);
    const Value cosine = dot(b, normal, incident);
    const Value sine_squared = b.fsub(one, b.fmul(cosine, cosine));
    const Value k = b.fsub(one, b.fmul(b.fmul(eta, eta), sine_squared));
    const Value scale = b.fadd(b.fmul(eta, cosine), b.fsqrt(k));
    const Value along = b.fmul(incident, eta);
    const Value refracted = b.fsub(along, b.fmul(normal, scale));
    return b.bcsel(b.flt(k, zero), zero, refracted);
}

} // namespace tepui::ir::library
