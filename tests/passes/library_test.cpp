// The builder folds constants with the IR's own arithmetic, so a function of constants gives its result.
#include "compiler/ir/library.h"

#include <cmath>
#include <gtest/gtest.h>
#include <random>

namespace tepui::ir {
namespace {

using Floats = std::vector<float>;

class Library : public testing::Test {
protected:
    Value make(const Floats& values, unsigned bit_size = 32) {
        std::vector<uint64_t> bits;
        for (float value : values)
            bits.push_back(float_to_bits(value, bit_size));
        return b.constant(bits, bit_size);
    }

    static uint64_t bits(Value value, unsigned lane = 0) { return constant_bits(value, lane).value(); }
    static double number(Value value, unsigned lane = 0) {
        return bits_to_float(bits(value, lane), value->bit_size);
    }

    static Floats floats(Value value) {
        Floats values;
        for (unsigned lane = 0; lane < value->components; ++lane)
            values.push_back(static_cast<float>(number(value, lane)));
        return values;
    }

    float random(float low, float high) { return std::uniform_real_distribution(low, high)(generator); }

    library::Matrix random_matrix(unsigned columns, unsigned rows) {
        library::Matrix matrix{.count = columns};
        for (unsigned column = 0; column < columns; ++column) {
            Floats values(rows);
            for (unsigned row = 0; row < rows; ++row)
                values[row] = random(-1, 1) + (row == column ? 4 : 0);
            matrix.columns[column] = make(values);
        }
        return matrix;
    }

    Shader shader{Stage::Fragment};
    Builder b{shader, *shader.add_function("main")};
    std::mt19937 generator{1};
};

struct Approximation {
    const char* name;
    Value (*build)(Builder&, Value);
    double (*reference)(double);
    float low, high;
    double relative_error;
    double absolute_error = 0; // where the APIs define the function by a formula that cancels
};

// The APIs allow the inverse functions 4096 units in the last place, or about 5e-4.
constexpr Approximation kApproximations[] = {
    {"asin", library::asin, std::asin, -1, 1, 2e-6},
    {"acos", library::acos, std::acos, -1, 1, 2e-6},
    {"atan", library::atan, std::atan, -1000, 1000, 2e-6},
    {"tan", library::tan, std::tan, -1.5f, 1.5f, 1e-6},
    {"exp", library::exp, std::exp, -20, 20, 2e-6},
    {"log", library::log, std::log, 1e-3f, 1e6f, 3e-7},
    {"sinh", library::sinh, std::sinh, -20, 20, 2e-6, 2e-7},
    {"cosh", library::cosh, std::cosh, -20, 20, 2e-6},
    {"tanh", library::tanh, std::tanh, -200, 200, 1e-6, 2e-7},
    {"asinh", library::asinh, std::asinh, -1000, 1000, 1e-6, 3e-7},
    {"acosh", library::acosh, std::acosh, 1, 1000, 1e-6, 3e-7},
    {"atanh", library::atanh, std::atanh, -0.999f, 0.999f, 1e-6, 2e-7},
};

TEST_F(Library, ApproximationsStayWithinTheirBounds) {
    for (const Approximation& function : kApproximations) {
        for (int sample = 0; sample < 600; ++sample) {
            // Scaling covers the small arguments that an even spread would miss.
            const float scaled =
                std::ldexp(random(function.low, function.high), -(sample % 3) * (sample % 11));
            const float x =
                sample < 2 ? (sample ? function.high : function.low) : std::max(scaled, function.low);
            const double expected = function.reference(x);
            ASSERT_NEAR(number(function.build(b, make({x}))), expected,
                        std::fabs(expected) * function.relative_error + function.absolute_error)
                << function.name << " of " << x;
        }
    }
}

TEST_F(Library, Atan2CoversEveryQuadrantAndAxis) {
    const Floats values = {0.0f, -0.0f, 1e-20f, -0.3f, 1, -1, 2.5f, -7, 1e20f, INFINITY, -INFINITY};
    for (float y : values) {
        for (float x : values) {
            const double expected = std::atan2(double{y}, double{x});
            EXPECT_NEAR(number(library::atan2(b, make({y}), make({x}))), expected,
                        std::fabs(expected) * 2e-6 + 1e-38)
                << y << ", " << x;
        }
    }
}

TEST_F(Library, FrexpAndLdexpAreExactAtEverySize) {
    for (unsigned size : {16, 32, 64}) {
        for (float value : {0.0f, 1.0f, -0.75f, 1000.0f, 0x1p-20f, -0x3p-24f}) {
            int expected_exponent = 0;
            Value exponent = nullptr;
            const Value significand = library::frexp(b, make({value}, size), exponent);
            EXPECT_EQ(number(significand), std::frexp(value, &expected_exponent));
            EXPECT_EQ(static_cast<int32_t>(bits(exponent)), expected_exponent);
            EXPECT_EQ(number(library::ldexp(b, significand, exponent)), value);
        }
    }
    EXPECT_EQ(number(library::ldexp(b, make({0x1p127f}), b.imm(-300))), 0);
    EXPECT_EQ(number(library::ldexp(b, make({0.5f}), b.imm(-127))), 0);
    EXPECT_EQ(number(library::ldexp(b, make({0x1p-149f}), b.imm(276))), 0x1p127);
}

TEST_F(Library, CommonFunctions) {
    EXPECT_EQ(floats(library::mod(b, make({41, -1, 42.5f}), make({41}))), (Floats{0, 40, 1.5f}));
    EXPECT_EQ(floats(library::mix(b, make({1e8f, 2}), make({1, 4}), make({1, 0.5f}))), (Floats{1, 3}));
    EXPECT_EQ(floats(library::clamp(b, make({-5, 2, 5}), make({1}), make({3}))), (Floats{1, 2, 3}));
    EXPECT_EQ(floats(library::step(b, make({1}), make({0, 1, 2}))), (Floats{0, 1, 1}));
    EXPECT_EQ(floats(library::smoothstep(b, make({0}), make({4}), make({-1, 1, 5}))),
              (Floats{0, 0.15625f, 1}));
    Value whole = nullptr;
    EXPECT_EQ(floats(library::modf(b, make({-2.25f, INFINITY}), whole)), (Floats{-0.25f, 0}));
    EXPECT_EQ(floats(whole), (Floats{-2, INFINITY}));
    const Value special = make({NAN, -INFINITY, 1});
    EXPECT_EQ(floats(b.b2f(library::is_nan(b, special))), (Floats{1, 0, 0}));
    EXPECT_EQ(floats(b.b2f(library::is_inf(b, special))), (Floats{0, 1, 0}));
}

TEST_F(Library, GeometricFunctions) {
    const Value up = make({0, 1});
    EXPECT_EQ(number(library::distance(b, make({4, 6}), make({1, 2}))), 5);
    EXPECT_EQ(floats(library::normalize(b, make({2, -2, 2, 2}))), (Floats{0.5f, -0.5f, 0.5f, 0.5f}));
    EXPECT_EQ(floats(library::cross(b, make({1, 2, 3}), make({4, 5, 6}))), (Floats{-3, 6, -3}));
    EXPECT_EQ(floats(library::reflect(b, make({3, -4}), up)), (Floats{3, 4}));
    EXPECT_EQ(floats(library::face_forward(b, up, up, up)), (Floats{0, -1}));
    const Value refracted = library::refract(b, make({0.8f, -0.6f}), up, make({0.75f}));
    EXPECT_NEAR(number(refracted, 0), 0.6, 1e-6);
    EXPECT_NEAR(number(refracted, 1), -0.8, 1e-6);
    EXPECT_EQ(floats(library::refract(b, make({0.8f, -0.6f}), up, make({2}))), (Floats{0, 0}));
}

TEST_F(Library, BitFields) {
    const Value word = b.imm(0x8123f567);
    EXPECT_EQ(bits(library::bitfield_extract(b, word, b.imm(8), b.imm(8), false)), 0xf5u);
    EXPECT_EQ(bits(library::bitfield_extract(b, word, b.imm(8), b.imm(8), true)), 0xfffffff5u);
    EXPECT_EQ(bits(library::bitfield_extract(b, word, b.imm(0), b.imm(32), true)), 0x8123f567u);
    EXPECT_EQ(bits(library::bitfield_extract(b, word, b.imm(4), b.imm(0), true)), 0u);
    EXPECT_EQ(bits(library::bitfield_insert(b, word, b.imm(0x1ab), b.imm(4), b.imm(8))), 0x8123fab7u);
    EXPECT_EQ(bits(library::bitfield_insert(b, word, b.imm(5), b.imm(0), b.imm(32))), 5u);
    EXPECT_EQ(bits(library::find_signed_msb(b, b.imm(-5))), 2u);
    EXPECT_EQ(bits(library::find_signed_msb(b, b.imm(-1))), 0xffffffffu);
}

TEST_F(Library, Packing) {
    EXPECT_EQ(bits(library::pack_normalized(b, make({0, 1, 0.2f, 7}), false)), 0xff33ff00u);
    EXPECT_EQ(bits(library::pack_normalized(b, make({-2, 1}), true)), 0x7fff8001u);
    EXPECT_EQ(floats(library::unpack_normalized(b, b.imm(0xff33ff00), 4, false)), (Floats{0, 1, 0.2f, 1}));
    EXPECT_EQ(floats(library::unpack_normalized(b, b.imm(0x7fff8000), 2, true)), (Floats{-1, 1}));
    EXPECT_EQ(bits(library::pack_half(b, make({1, -2}))), 0xc0003c00u);
    EXPECT_EQ(floats(library::unpack_half(b, b.imm(0xc0003c00))), (Floats{1, -2}));
    const Value words = library::bitcast(b, b.imm(0x0123456789abcdef, 64), 32);
    EXPECT_EQ(bits(words, 0), 0x89abcdefu);
    EXPECT_EQ(bits(library::bitcast(b, words, 64)), 0x0123456789abcdefu);
}

TEST_F(Library, MatrixProducts) {
    const library::Matrix matrix = library::outer_product(b, make({1, 2}), make({1, 10, 100}));
    EXPECT_EQ(floats(library::multiply(b, matrix, make({1, 2, 3}))), (Floats{321, 642}));
    EXPECT_EQ(floats(library::multiply(b, make({1, 2}), matrix)), (Floats{5, 50, 500}));
    EXPECT_EQ(floats(library::transpose(b, matrix).columns[1]), (Floats{2, 20, 200}));
    EXPECT_EQ(number(library::determinant(b, {{make({2, 0, 1}), make({1, 3, 2}), make({1, 1, 4})}, 3})), 18);
}

TEST_F(Library, AMatrixTimesItsInverseIsTheIdentity) {
    for (unsigned size = 2; size <= 4; ++size) {
        const library::Matrix matrix = random_matrix(size, size);
        const library::Matrix product = library::multiply(b, matrix, library::inverse(b, matrix));
        for (unsigned index = 0; index < size * size; ++index)
            EXPECT_NEAR(number(product.columns[index / size], index % size), index / size == index % size,
                        1e-6);
    }
}

} // namespace
} // namespace tepui::ir
