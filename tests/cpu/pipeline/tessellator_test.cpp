#include "drivers/cpu/geometry/tessellator.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>
#include <set>

namespace tepui::cpu {
namespace {

using ir::Primitive;
using ir::Spacing;

constexpr Spacing kSpacings[] = {Spacing::Equal, Spacing::FractionalEven, Spacing::FractionalOdd};

// Often whole, just past whole, or out of range.
TessellationLevels random_levels(std::mt19937& random) {
    const auto level = [&] {
        const auto whole = static_cast<float>(1 + random() % (random() % 2 ? 4 : 70));
        const float choices[] = {whole, std::nextafter(whole, 99.0f),
                                 whole - static_cast<float>(random() % 100) / 101};
        return choices[random() % 3];
    };
    return {{level(), level(), level(), level()}, {level(), level()}};
}

Tessellation cut(Primitive domain, Spacing spacing, const TessellationLevels& levels) {
    Tessellation result;
    tessellate(domain, spacing, levels, result);
    return result;
}

TEST(Tessellator, TrianglesTileTheDomainAndWindAlike) {
    std::mt19937 random(1);
    for (int round = 0; round < 300; ++round) {
        const Primitive domain = round % 2 ? Primitive::Quads : Primitive::Triangles;
        const Tessellation t = cut(domain, kSpacings[round % 3], random_levels(random));
        double area = 0;
        std::set<std::pair<int, int>> edges;
        for (size_t first = 0; first < t.corners.size(); first += 3) {
            const int a = t.corners[first], b = t.corners[first + 1], c = t.corners[first + 2];
            const double doubled = (double{t.u[b]} - t.u[a]) * (double{t.v[c]} - t.v[a]) -
                                   (double{t.u[c]} - t.u[a]) * (double{t.v[b]} - t.v[a]);
            ASSERT_GT(doubled, 0) << "round " << round;
            area += doubled / 2;
            for (const auto& edge : {std::pair(a, b), std::pair(b, c), std::pair(c, a)})
                ASSERT_TRUE(edges.insert(edge).second) << "round " << round;
        }
        EXPECT_NEAR(area, domain == Primitive::Quads ? 1 : 0.5, 1e-9) << "round " << round;
    }
}

TEST(Tessellator, AnEdgeIsCutSymmetricallyAndByItsOwnLevelAlone) {
    std::mt19937 random(2);
    for (int round = 0; round < 100; ++round) {
        TessellationLevels first = random_levels(random);
        TessellationLevels second = random_levels(random);
        second.outer[2] = first.outer[0];
        const Tessellation quad = cut(Primitive::Quads, kSpacings[round % 3], first);
        const Tessellation triangle = cut(Primitive::Triangles, kSpacings[round % 3], second);
        std::set<float> on_quad;
        std::set<float> on_triangle;
        for (size_t point = 0; point < quad.u.size(); ++point) {
            if (quad.u[point] == 0)
                on_quad.insert(quad.v[point]);
        }
        for (size_t point = 0; point < triangle.u.size(); ++point) {
            if (1 - triangle.u[point] - triangle.v[point] == 0)
                on_triangle.insert(1 - triangle.v[point]);
        }
        EXPECT_EQ(on_quad, on_triangle) << "round " << round;
    }
}

TEST(Tessellator, DiagonalsLeadFromEachCornerToTheCentre) {
    const Tessellation t = cut(Primitive::Quads, Spacing::Equal, {{8, 8, 8, 8}, {8, 8}});
    const auto on_a_diagonal = [&](int point) {
        return std::abs(t.u[point] - 0.5f) == std::abs(t.v[point] - 0.5f);
    };
    int along = 0;
    for (size_t first = 0; first < t.corners.size(); first += 3)
        along += on_a_diagonal(t.corners[first]) + on_a_diagonal(t.corners[first + 1]) +
                     on_a_diagonal(t.corners[first + 2]) ==
                 2;
    EXPECT_EQ(along, 4 * 4 * 2);
}

TEST(Tessellator, CountsFollowTheLevels) {
    EXPECT_EQ(cut(Primitive::Isolines, Spacing::FractionalOdd, {{2.5f, 3.5f}}).corners.size(), 3 * 5 * 2u);
    EXPECT_EQ(cut(Primitive::Triangles, Spacing::Equal, {{1, 1, 1}, {1}}).u.size(), 3u);
    EXPECT_EQ(cut(Primitive::Triangles, Spacing::Equal, {{2, 1, 1}, {1}}).u.size(), 5u);
    EXPECT_EQ(cut(Primitive::Quads, Spacing::Equal, {{99, 99, 99, 99}, {99, 99}}).u.size(), 65 * 65u);
    EXPECT_TRUE(cut(Primitive::Quads, Spacing::Equal, {{1, 1, 1, 0}, {1, 1}}).u.empty());
    EXPECT_TRUE(cut(Primitive::Triangles, Spacing::Equal, {{1, NAN, 1}, {1}}).u.empty());
}

} // namespace
} // namespace tepui::cpu
