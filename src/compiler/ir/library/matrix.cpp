#include "compiler/ir/library.h"
#include "compiler/ir/library/number.h"
#include "util/bits.h"

namespace tepui::ir::library {
namespace {

// Determinants of the square parts of a matrix, each built once.
class Minors {
public:
    Minors(Builder& builder, const Matrix& matrix) : b_(builder), matrix_(matrix) {}

    unsigned all() const { return (1u << matrix_.count) - 1; }

    // `columns` and `rows` are masks with equally many bits. Expands along the first column.
    Value of(unsigned columns, unsigned rows) {
        Value& result = known_[columns][rows];
        if (result)
            return result;
        const Value column = matrix_.columns[std::countr_zero(columns)];
        const unsigned other_columns = columns & (columns - 1);
        bool subtract = false;
        for (unsigned row : SetBits(rows)) {
            Value term = b_.channel(column, row);
            if (other_columns)
                term = b_.fmul(term, of(other_columns, rows & ~(1u << row)));
            result = !result ? term : subtract ? b_.fsub(result, term) : b_.fadd(result, term);
            subtract = !subtract;
        }
        return result;
    }

private:
    static constexpr unsigned kMasks = 1u << kMaxComponents;

    Builder& b_;
    const Matrix& matrix_;
    Value known_[kMasks][kMasks] = {};
};

} // namespace

Value multiply(Builder& b, const Matrix& matrix, Value vector) {
    Value sum = b.fmul(matrix.columns[0], b.channel(vector, 0));
    for (unsigned column = 1; column < matrix.count; ++column)
        sum = b.fadd(sum, b.fmul(matrix.columns[column], b.channel(vector, column)));
    return sum;
}

Value multiply(Builder& b, Value vector, const Matrix& matrix) {
    std::array<Value, kMaxComponents> lanes{};
    for (unsigned column = 0; column < matrix.count; ++column)
        lanes[column] = dot(b, vector, matrix.columns[column]);
    return b.vec(std::span(lanes.data(), matrix.count));
}

Matrix multiply(Builder& b, const Matrix& left, const Matrix& right) {
    Matrix product{.count = right.count};
    for (unsigned column = 0; column < right.count; ++column)
        product.columns[column] = multiply(b, left, right.columns[column]);
    return product;
}

Matrix outer_product(Builder& b, Value column, Value row) {
    Matrix product{.count = row->components};
    for (unsigned index = 0; index < product.count; ++index)
        product.columns[index] = b.fmul(column, b.channel(row, index));
    return product;
}

Matrix transpose(Builder& b, const Matrix& matrix) {
    Matrix result{.count = matrix.columns[0]->components};
    for (unsigned row = 0; row < result.count; ++row) {
        std::array<Value, kMaxComponents> lanes{};
        for (unsigned column = 0; column < matrix.count; ++column)
            lanes[column] = b.channel(matrix.columns[column], row);
        result.columns[row] = b.vec(std::span(lanes.data(), matrix.count));
    }
    return result;
}

Value determinant(Builder& b, const Matrix& matrix) {
    Minors minors(b, matrix);
    return minors.of(minors.all(), minors.all());
}

Matrix inverse(Builder& b, const Matrix& matrix) {
    Minors minors(b, matrix);
    const unsigned all = minors.all();
    const Value whole = minors.of(all, all);
    const Value scale = b.fdiv(number(b, 1, whole), whole);
    const Value signed_scales[] = {scale, b.fneg(scale)};

    Matrix result{.count = matrix.count};
    for (unsigned column = 0; column < matrix.count; ++column) {
        std::array<Value, kMaxComponents> lanes{};
        for (unsigned row = 0; row < matrix.count; ++row) {
            const Value minor = minors.of(all & ~(1u << row), all & ~(1u << column));
            lanes[row] = b.fmul(minor, signed_scales[(row + column) % 2]);
        }
        result.columns[column] = b.vec(std::span(lanes.data(), matrix.count));
    }
    return result;
}

} // namespace tepui::ir::library
