#pragma once

#include <array>

namespace tepui::gl {

using Vec3 = std::array<float, 3>;
using Vec4 = std::array<float, 4>;

// By columns.
using Matrix = std::array<float, 16>;
constexpr Matrix kIdentity{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};

// NaN gives zero.
constexpr float saturate(double value) {
    return value > 1 ? 1 : value > 0 ? static_cast<float>(value) : 0;
}

constexpr Vec4 saturate(const Vec4& value) {
    return {saturate(value[0]), saturate(value[1]), saturate(value[2]), saturate(value[3])};
}

constexpr Vec3 xyz(const Vec4& vector) {
    return {vector[0], vector[1], vector[2]};
}

// A vector of no length stays as it is.
Vec3 normalized(const Vec3& vector);

Matrix multiply(const Matrix& left, const Matrix& right);
Vec4 transform(const Matrix& matrix, const Vec4& vector);
// The plane through the transformed points of `plane`.
Vec4 transform_plane(const Matrix& matrix, const Vec4& plane);
Matrix transposed(const Matrix& matrix);
// The identity, if there is none.
Matrix inverse(const Matrix& matrix);

} // namespace tepui::gl
