// Outlines, stipple and smoothing, which some GPUs have and GL does for the others.

#include "gl/fixture.h"

namespace {

constexpr uint32_t kPureBlue = 0xffff0000;

class Raster : public GlTest {
protected:
    // At the centre of a pixel.
    static void vertex(float x, float y) {
        glVertex2f((x + 0.5f) * 2 / kSize - 1, (y + 0.5f) * 2 / kSize - 1);
    }

    // It faces the front if `left` is less than `right`. Its last corner is red.
    static void square(float left, float right) {
        glBegin(GL_QUADS);
        vertex(left, 1);
        vertex(right, 1);
        vertex(right, 7);
        glColor3f(1, 0, 0);
        vertex(left, 7);
        glEnd();
    }

    static bool is_small_gpu() { return *reinterpret_cast<const char*>(glGetString(GL_VERSION)) == '2'; }
    static int green_at(int x, int y) { return static_cast<int>(pixel(x, y) >> 8 & 0xff); }

    static void blend_green() {
        glEnable(GL_BLEND);
        glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
        glColor3f(0, 1, 0);
    }
};

TEST_F(Raster, OutlinesPolygonsByFaceAndEdgeFlag) {
    const auto flagged = [](int left, int right) {
        glBegin(GL_QUADS);
        for (const auto [x, y] : {std::array{left, 1}, {right, 1}, {right, 7}, {left, 7}}) {
            glEdgeFlag(x != right || y != 7);
            vertex(static_cast<float>(x), static_cast<float>(y));
        }
        glEnd();
    };
    glPolygonMode(GL_FRONT, GL_LINE);
    glColor3f(0, 1, 0);
    flagged(1, 7);
    flagged(14, 9);
    EXPECT_EQ(pixel(4, 1), kGreen);
    EXPECT_EQ(pixel(1, 4), kGreen);
    EXPECT_EQ(pixel(7, 4), kGreen);
    EXPECT_EQ(pixel(4, 7), kBlack) << "the flagged edge";
    EXPECT_EQ(pixel(4, 4), kBlack) << "the diagonals";
    EXPECT_EQ(pixel(11, 4), kGreen) << "the back";
}

TEST_F(Raster, StipplesPolygons) {
    std::array<uint8_t, 128> pattern{};
    pattern[4 * 3 + 1] = 0x21;
    pattern[4 * 3] = 0xfe;
    glPolygonStipple(pattern.data());
    glEnable(GL_POLYGON_STIPPLE);
    glColor3f(0, 1, 0);
    glRectf(-1, -1, 1, 1);
    for (int x = 0; x < 16; ++x)
        EXPECT_EQ(pixel(x, 3), x < 7 || x == 10 || x == 15 ? kGreen : kBlack) << x;
    EXPECT_EQ(pixel(0, 2), kBlack);
}

TEST_F(Raster, AFlatOutlineHasItsPolygonsColour) {
    glPolygonMode(GL_FRONT_AND_BACK, GL_LINE);
    glShadeModel(GL_FLAT);
    glColor3f(0, 1, 0);
    square(1, 7);
    for (const auto [x, y] : {std::array{4, 1}, {7, 4}, {4, 7}, {1, 4}})
        EXPECT_EQ(pixel(x, y), kRed) << x << ", " << y;
}

TEST_F(Raster, AnOutlineIsLitAndCulledByItsFace) {
    constexpr float kFront[] = {0, 1, 0, 1}, kBack[] = {0, 0, 1, 1}, kNone[] = {0, 0, 0, 1};
    glEnable(GL_LIGHTING);
    glLightModeli(GL_LIGHT_MODEL_TWO_SIDE, GL_TRUE);
    glLightModelfv(GL_LIGHT_MODEL_AMBIENT, kNone);
    glMaterialfv(GL_FRONT, GL_EMISSION, kFront);
    glMaterialfv(GL_BACK, GL_EMISSION, kBack);
    glPolygonMode(GL_FRONT_AND_BACK, GL_LINE);
    square(1, 4);
    square(9, 6);
    glEnable(GL_CULL_FACE);
    square(14, 11);
    EXPECT_EQ(pixel(1, 4), kGreen);
    EXPECT_EQ(pixel(6, 4), kPureBlue);
    EXPECT_EQ(pixel(11, 4), kBlack);
}

TEST_F(Raster, AnOutlineIsCountedAsItsTriangles) {
    if (is_small_gpu())
        GTEST_SKIP() << "it counts nothing";
    GLuint query = 0, count = 0;
    glGenQueries(1, &query);
    glPolygonMode(GL_FRONT, GL_LINE);
    glBeginQuery(GL_PRIMITIVES_GENERATED, query);
    glBegin(GL_TRIANGLES);
    for (const auto [x, y] : {std::array{1.0f, 1.0f}, {7, 1}, {7, 7}})
        vertex(x, y);
    glEnd();
    glEndQuery(GL_PRIMITIVES_GENERATED);
    glGetQueryObjectuiv(query, GL_QUERY_RESULT, &count);
    EXPECT_EQ(count, 1u);
    EXPECT_NE(pixel(4, 1), kBlack);
}

TEST_F(Raster, PolygonsRestartAtAnyIndex) {
    constexpr float kCorners[][2] = {{-1, -1}, {0, -1}, {0, 0}, {-1, 0}, {9, 9}, {1, 0}, {1, 1}, {0, 1}};
    constexpr uint8_t kIndices[] = {0, 1, 2, 3, 4, 2, 5, 6, 7};
    if (is_small_gpu())
        GTEST_SKIP() << "it has no restart";
    glEnable(GL_PRIMITIVE_RESTART);
    glPrimitiveRestartIndex(4);
    glVertexPointer(2, GL_FLOAT, 0, kCorners);
    glEnableClientState(GL_VERTEX_ARRAY);
    for (const GLenum mode : {GL_POLYGON, GL_QUADS, GL_TRIANGLE_FAN}) {
        glClear(GL_COLOR_BUFFER_BIT);
        glColor3f(0, 1, 0);
        glDrawElements(mode, std::size(kIndices), GL_UNSIGNED_BYTE, kIndices);
        for (const auto [x, y] : {std::array{1, 6}, {9, 14}, {14, 1}, {1, 14}})
            EXPECT_EQ(pixel(x, y) == kGreen, x / 8 == y / 8) << mode << " at " << x << ", " << y;
    }
}

TEST_F(Raster, StippleRunsOnAroundACorner) {
    constexpr uint16_t kPattern = 0b0000'0100'0110'1101;
    glEnable(GL_LINE_STIPPLE);
    glLineStipple(2, kPattern);
    glColor3f(0, 1, 0);
    glBegin(GL_LINE_STRIP);
    vertex(14.25f, 1);
    vertex(2, 1);
    vertex(2, 14);
    glEnd();
    for (int step = 0; step < 24; ++step)
        EXPECT_EQ(step < 12 ? pixel(14 - step, 1) : pixel(2, step - 11),
                  kPattern >> step / 2 & 1 ? kGreen : kBlack)
            << step;
}

TEST_F(Raster, SmoothLinesAndPointsFadeAtTheirEdges) {
    if (is_small_gpu())
        GTEST_SKIP() << "it draws them plain";
    blend_green();
    glEnable(GL_LINE_SMOOTH);
    glLineWidth(2);
    glBegin(GL_LINES);
    vertex(1, 2);
    vertex(14, 2);
    glEnd();
    EXPECT_GT(green_at(7, 2), 240);
    EXPECT_NEAR(green_at(7, 1), 128, 40);
    EXPECT_NEAR(green_at(7, 3), 128, 40);
    EXPECT_EQ(green_at(7, 4), 0);

    glEnable(GL_POINT_SMOOTH);
    glPointSize(8);
    glBegin(GL_POINTS);
    vertex(8, 10);
    glEnd();
    EXPECT_GT(green_at(8, 10), 240);
    EXPECT_NEAR(green_at(11, 12), 155, 90) << "the rim";
    EXPECT_LT(green_at(12, 14), 10) << "the corner";
}

} // namespace
