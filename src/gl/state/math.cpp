#include "gl/state/math.h"

#include <cmath>
#include <utility>

namespace tepui::gl {

Vec3 normalized(const Vec3& vector) {
    const float length = std::hypot(vector[0], vector[1], vector[2]);
    return length > 0 ? Vec3{vector[0] / length, vector[1] / length, vector[2] / length} : vector;
}

Matrix multiply(const Matrix& left, const Matrix& right) {
    Matrix product{};
    for (int column = 0; column < 4; ++column) {
        for (int term = 0; term < 4; ++term) {
            for (int row = 0; row < 4; ++row)
                product[4 * column + row] += left[4 * term + row] * right[4 * column + term];
        }
    }
    return product;
}

Vec4 transform(const Matrix& matrix, const Vec4& vector) {
    Vec4 result{};
    for (int column = 0; column < 4; ++column) {
        for (int row = 0; row < 4; ++row)
            result[row] += matrix[4 * column + row] * vector[column];
    }
    return result;
}

Vec4 transform_plane(const Matrix& matrix, const Vec4& plane) {
    return transform(transposed(inverse(matrix)), plane);
}

Matrix transposed(const Matrix& matrix) {
    Matrix result;
    for (int index = 0; index < 16; ++index)
        result[index] = matrix[index % 4 * 4 + index / 4];
    return result;
}

// Gauss-Jordan elimination on [matrix | identity], with the largest pivot of each column.
Matrix inverse(const Matrix& matrix) {
    std::array<std::array<double, 8>, 4> rows;
    for (int index = 0; index < 16; ++index) {
        rows[index % 4][index / 4] = matrix[index];
        rows[index % 4][index / 4 + 4] = kIdentity[index];
    }
    for (int column = 0; column < 4; ++column) {
        for (int row = column + 1; row < 4; ++row) {
            if (std::abs(rows[row][column]) > std::abs(rows[column][column]))
                std::swap(rows[row], rows[column]);
        }
        const double pivot = rows[column][column];
        if (pivot == 0)
            return kIdentity;
        for (double& element : rows[column])
            element /= pivot;
        for (int row = 0; row < 4; ++row) {
            const double factor = row == column ? 0 : rows[row][column];
            for (int index = 0; index < 8; ++index)
                rows[row][index] -= factor * rows[column][index];
        }
    }
    Matrix result;
    for (int index = 0; index < 16; ++index)
        result[index] = static_cast<float>(rows[index % 4][index / 4 + 4]);
    return result;
}

} // namespace tepui::gl
