#include "drivers/cpu/sampler/cube.h"

namespace tepui::cpu {
namespace {

using simd::Value;

// Directions, numbered as the faces are. Flipping bit 0 gives the opposite.
enum Direction : unsigned { PlusX, MinusX, PlusY, MinusY, PlusZ, MinusZ };

// The directions in which each face's s and t grow.
constexpr Direction kFaceAxes[kCubeFaces][2] = {{MinusZ, MinusY}, {PlusZ, MinusY}, {PlusX, PlusZ},
                                                {PlusX, MinusZ},  {PlusX, MinusY}, {MinusX, MinusY}};

// A crossing is a byte: the new face, and these bits.
constexpr unsigned kFaceMask = 7;
constexpr unsigned kRunsAlongX = 3; // the edge is one of the new face's rows
constexpr unsigned kReversed = 4;   // it runs the other way there
constexpr unsigned kAtFarSide = 5;  // it is the last row or column

constexpr uint32_t crossing(unsigned face, unsigned axis, bool forwards) {
    const unsigned target = kFaceAxes[face][axis] ^ !forwards;
    const unsigned along = kFaceAxes[face][1 - axis];
    const bool runs_along_x = kFaceAxes[target][0] / 2 == along / 2;
    const bool reversed = kFaceAxes[target][!runs_along_x] != along;
    const bool at_far_side = kFaceAxes[target][runs_along_x] == face;
    return target | runs_along_x << kRunsAlongX | reversed << kReversed | at_far_side << kAtFarSide;
}

// For each face, its crossings towards lower x, higher x, lower y and higher y.
constexpr std::array<uint32_t, 8> kCrossings = [] {
    std::array<uint32_t, 8> table{};
    for (unsigned face = 0; face < kCubeFaces; ++face) {
        for (unsigned edge = 0; edge < 4; ++edge)
            table[face] |= crossing(face, edge / 2, edge % 2) << 8 * edge;
    }
    return table;
}();

} // namespace

CubeFace::CubeFace(simd::Builder& b, const Components& direction) : b_(b) {
    const Value x = b.fabs(direction[0]);
    const Value y = b.fabs(direction[1]);
    is_z_ = b.fle(b.fmax(x, y), b.fabs(direction[2]));
    is_y_ = b.fle(x, y);
    const Value major = b.select(is_z_, direction[2], b.select(is_y_, direction[1], direction[0]));
    sign_ = b.iand(major, b.imm_float(-0.0f));
}

Value CubeFace::number() const {
    const Value axis = b_.select(is_z_, b_.imm(PlusZ), b_.select(is_y_, b_.imm(PlusY), b_.imm(PlusX)));
    return b_.ior(axis, b_.shr(sign_, 31));
}

std::array<Value, 3> CubeFace::rotate(const Components& vector) const {
    const Value x = b_.ixor(vector[0], sign_);
    const Value y = b_.ixor(vector[1], sign_);
    const Value z = b_.ixor(vector[2], sign_);
    return {b_.select(is_z_, x, b_.select(is_y_, vector[0], b_.fneg(z))),
            b_.select(b_.mask_and_not(is_y_, is_z_), z, b_.fneg(vector[1])),
            b_.select(is_z_, z, b_.select(is_y_, y, x))};
}

std::array<Value, 3> CubeFace::project(const Components& direction) const {
    const auto [s, t, major] = rotate(direction);
    const Value half = b_.imm_float(0.5f);
    const Value scale = b_.fdiv(half, major);
    return {b_.fma(s, scale, half), b_.fma(t, scale, half)};
}

std::array<Value, 3> CubeFace::project_change(const Components& direction, const Components& change) const {
    const auto [s, t, major] = rotate(direction);
    const auto [ds, dt, dmajor] = rotate(change);
    const Value scale = b_.fdiv(b_.imm_float(0.5f), major);
    const Value growth = b_.fmul(dmajor, b_.fadd(scale, scale));
    return {b_.fmul(b_.fnma(s, growth, ds), scale), b_.fmul(b_.fnma(t, growth, dt), scale)};
}

CubeTexel cross_cube_edge(simd::Builder& b, const CubeTexel& texel, Value last) {
    const Value zero = b.imm(0);
    const Value leaves_x = b.ult(last, texel.x);
    const Value leaves = b.mask_or(leaves_x, b.ult(last, texel.y));
    const Value is_forwards = b.ilt(zero, b.select(leaves_x, texel.x, texel.y));
    const Value shift = b.ior(b.select(leaves_x, zero, b.imm(16)), b.select(is_forwards, b.imm(8), zero));
    const Value entry = b.shr(b.permute(b.pattern(kCrossings), texel.face), shift);
    const auto has = [&](unsigned bit) { return b.sign_mask(b.shl(entry, 31 - bit)); };

    Value along = b.imin(b.imax(b.select(leaves_x, texel.y, texel.x), zero), last);
    along = b.select(has(kReversed), b.isub(last, along), along);
    const Value across = b.select(has(kAtFarSide), last, zero);
    return {b.select(leaves, b.select(has(kRunsAlongX), along, across), texel.x),
            b.select(leaves, b.select(has(kRunsAlongX), across, along), texel.y),
            b.select(leaves, b.iand(entry, b.imm(kFaceMask)), texel.face)};
}

} // namespace tepui::cpu
