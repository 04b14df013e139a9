// Draws through GL with a hardware driver on its model, which fails the test if any of its checks trips.

#include "gl/fixture.h"

#include <numeric>
#include <poll.h>

namespace {

class Gpu : public GlTest {
protected:
    static GLuint program() { return integer(GL_CURRENT_PROGRAM); }
    static void draw() { glDrawArrays(GL_TRIANGLE_STRIP, 0, 4); }

    // Returns the linker's log.
    static std::string use_shaders(const std::string& vertex, const std::string& fragment) {
        const GLuint linked = glCreateProgram();
        for (const std::string* source : {&vertex, &fragment}) {
            const GLuint shader = glCreateShader(source == &vertex ? GL_VERTEX_SHADER : GL_FRAGMENT_SHADER);
            const char* text = source->c_str();
            glShaderSource(shader, 1, &text, nullptr);
            glCompileShader(shader);
            glAttachShader(linked, shader);
        }
        glBindAttribLocation(linked, 0, "position");
        glLinkProgram(linked);
        char log[256] = "";
        glGetProgramInfoLog(linked, sizeof(log), nullptr, log);
        if (!*log)
            glUseProgram(linked);
        glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, kQuad);
        glEnableVertexAttribArray(0);
        return log;
    }

    static constexpr char kPlainVertex[] = "attribute vec4 position; void main() { gl_Position = position; }";
};

TEST_F(Gpu, IsTheNamedOne) {
    const std::string renderer = reinterpret_cast<const char*>(glGetString(GL_RENDERER));
    EXPECT_NE(renderer.find(std::getenv("TEPUI_DEVICE")), std::string::npos) << renderer;
}

// Most of the GPUs lack one of the formats, and hold it decoded.
TEST_F(Gpu, GivesBackTheBlocksOfACompressedTexture) {
    bool offers_any = false;
    for (GLenum format :
         {GL_COMPRESSED_RGB8_ETC2, GL_COMPRESSED_RED_RGTC1, GL_COMPRESSED_RGB_S3TC_DXT1_EXT}) {
        std::array<uint8_t, 32> blocks{}, read{};
        std::iota(blocks.begin(), blocks.end(), 1);
        glCompressedTexImage2D(GL_TEXTURE_2D, 0, format, 8, 8, 0, blocks.size(), blocks.data());
        if (glGetError() == GL_INVALID_ENUM)
            continue;
        offers_any = true;
        glCompressedTexSubImage2D(GL_TEXTURE_2D, 0, 4, 4, 4, 4, format, 8, blocks.data());
        std::copy_n(blocks.begin(), 8, blocks.begin() + 24);
        if (format != GL_COMPRESSED_RGB8_ETC2) {
            const std::vector<uint32_t> white(16, ~0u);
            glGenerateMipmap(GL_TEXTURE_2D);
            glTexSubImage2D(GL_TEXTURE_2D, 1, 0, 0, 4, 4, GL_RGBA, GL_UNSIGNED_BYTE, white.data());
            glGetCompressedTexImage(GL_TEXTURE_2D, 1, read.data());
            EXPECT_EQ(read[0] & read[1], 0xff) << "the block does not start with white";
        }
        glGetCompressedTexImage(GL_TEXTURE_2D, 0, read.data());
        EXPECT_EQ(read, blocks) << format;
    }
    if (!offers_any)
        GTEST_SKIP() << "it has no compressed format of the desktop's";
}

TEST_F(Gpu, OneUnitOfPolygonOffsetTellsDepthsApart) {
    GLuint buffers[2], framebuffer = 0;
    glGenRenderbuffers(2, buffers);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    for (int is_depth : {0, 1}) {
        glBindRenderbuffer(GL_RENDERBUFFER, buffers[is_depth]);
        glRenderbufferStorage(GL_RENDERBUFFER, is_depth ? GL_DEPTH_COMPONENT16 : GL_RGBA8, kSize, kSize);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, is_depth ? GL_DEPTH_ATTACHMENT : GL_COLOR_ATTACHMENT0,
                                  GL_RENDERBUFFER, buffers[is_depth]);
    }
    glClear(GL_DEPTH_BUFFER_BIT);
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_POLYGON_OFFSET_FILL);
    use_color_program();
    for (int units : {1, 0, -1}) {
        glPolygonOffset(0, static_cast<float>(units));
        glVertexAttrib4f(1, units ? 1 : 0, units ? 0 : 1, 0, 1);
        draw();
        EXPECT_EQ(pixel(0), units ? kRed : kGreen) << units;
    }
}

TEST_F(Gpu, ASyncFileTellsWhenADrawHasFinished) {
    use_color_program();
    draw();
    const EGLSync sync = eglCreateSync(display_, EGL_SYNC_NATIVE_FENCE_ANDROID, nullptr);
    const auto duplicate =
        reinterpret_cast<PFNEGLDUPNATIVEFENCEFDANDROIDPROC>(eglGetProcAddress("eglDupNativeFenceFDANDROID"));
    pollfd file = {duplicate(display_, sync), POLLIN};
    ASSERT_GE(file.fd, 0);
    EXPECT_EQ(poll(&file, 1, 10'000), 1);
    EXPECT_EQ(eglClientWaitSync(display_, sync, 0, 0), EGL_CONDITION_SATISFIED);
    close(file.fd);
    eglDestroySync(display_, sync);
}

TEST_F(Gpu, BlendsAndMasks) {
    use_color_program();
    glVertexAttrib4f(1, 1, 0, 0, 1);
    draw();
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE);
    glColorMask(true, true, false, true);
    glVertexAttrib4f(1, 0, 1, 1, 0);
    draw_column(3);
    EXPECT_EQ(pixel(2), kRed);
    EXPECT_EQ(pixel(3), kRed | kGreen);
}

TEST_F(Gpu, ClearsPartlyAndTestsDepthAndStencil) {
    glEnable(GL_SCISSOR_TEST);
    glClearDepth(0);
    glClearStencil(1);
    glScissor(0, 0, 1, kSize);
    glClear(GL_DEPTH_BUFFER_BIT);
    glScissor(1, 0, 1, kSize);
    glClear(GL_STENCIL_BUFFER_BIT);
    glDisable(GL_SCISSOR_TEST);
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_STENCIL_TEST);
    glStencilFunc(GL_EQUAL, 0, 0xff);
    use_color_program();
    glVertexAttrib4f(1, 0, 1, 0, 1);
    draw();
    EXPECT_EQ(pixel(0), kBlack);
    EXPECT_EQ(pixel(1), kBlack);
    EXPECT_EQ(pixel(2), kGreen);
}

TEST_F(Gpu, SamplesTiledTexturesAndTheirMipmaps) {
    constexpr int kSide = 100;
    std::vector<uint32_t> texels(kSide * kSide);
    std::iota(texels.begin(), texels.end(), kBlack);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, kSide, kSide, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels.data());
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    use_program("position", "texture2D(image, vec2(0.705, 0.405))");
    draw();
    EXPECT_EQ(pixel(0), texels[40 * kSide + 70]);

    std::ranges::fill(texels, kBlue);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, kSide, kSide, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels.data());
    glGenerateMipmap(GL_TEXTURE_2D);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_BASE_LEVEL, 3);
    draw();
    EXPECT_EQ(pixel(0), kBlue);
}

TEST_F(Gpu, FetchesFromALayerOfAnArray) {
    if (reinterpret_cast<const char*>(glGetString(GL_VERSION))[0] < '3')
        GTEST_SKIP() << "it has no arrays";
    const uint32_t layers[] = {kRed, kGreen};
    glTexImage3D(GL_TEXTURE_2D_ARRAY, 0, GL_RGBA8, 1, 1, 2, 0, GL_RGBA, GL_UNSIGNED_BYTE, layers);
    glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    ASSERT_EQ(use_shaders(kPlainVertex,
                          "#version 130\nuniform sampler2DArray layers;"
                          "void main() { gl_FragColor = texelFetch(layers, ivec3(0, 0, 1), 0); }"),
              "");
    draw();
    EXPECT_EQ(pixel(0), kGreen);
}

TEST_F(Gpu, KeepsMoreValuesThanItHasRegisters) {
    if (reinterpret_cast<const char*>(glGetString(GL_VERSION))[0] < '3')
        GTEST_SKIP() << "it has no scratch memory";
    std::string start, steps, sum;
    for (int index = 0; index < 150; ++index) {
        const std::string name = "v" + std::to_string(index);
        start += "float " + name + " = " + std::to_string(index) + ".0;";
        steps += name + " += 1.0;";
        sum += "+" + name;
    }
    ASSERT_EQ(use_shaders(kPlainVertex, "void main() {" + start +
                                            "for (float x = 1.0; x < gl_FragCoord.x; ++x) {" + steps +
                                            "} gl_FragColor = vec4(0, " + sum +
                                            " == 11175.0 + 150.0 * floor(gl_FragCoord.x), 0, 1); }"),
              "");
    draw();
    EXPECT_EQ(pixel(0), kGreen);
    EXPECT_EQ(pixel(3), kGreen);
}

TEST_F(Gpu, HoldsAllTheUniformsThatBothStagesOffer) {
    const std::string last_of_vertex = std::to_string(integer(GL_MAX_VERTEX_UNIFORM_COMPONENTS) / 4 - 1),
                      last_of_fragment = std::to_string(integer(GL_MAX_FRAGMENT_UNIFORM_COMPONENTS) / 4 - 1);
    ASSERT_EQ(use_shaders("attribute vec4 position; uniform vec4 scales[" + last_of_vertex +
                              " + 1]; void main() { gl_Position = position * scales[" + last_of_vertex +
                              "]; }",
                          "uniform vec4 colors[" + last_of_fragment +
                              " + 1]; void main() { gl_FragColor = colors[" + last_of_fragment + "]; }"),
              "");
    glUniform4f(glGetUniformLocation(program(), ("scales[" + last_of_vertex + "]").c_str()), 1, 1, 1, 1);
    glUniform4f(glGetUniformLocation(program(), ("colors[" + last_of_fragment + "]").c_str()), 0, 1, 0, 1);
    draw();
    EXPECT_EQ(pixel(0), kGreen);
}

TEST_F(Gpu, RunsLoopsThatDifferByPixel) {
    ASSERT_EQ(use_shaders(kPlainVertex, R"(
        uniform float step;
        void main() {
            float sum = 0.0;
            for (float x = 1.0; x < gl_FragCoord.x; x += step) {
                if (x == 2.0) continue;
                if (x > 9.0) discard;
                sum += x;
            }
            gl_FragColor = vec4(sum / 255.0, 0, 0, 1);
        })"),
              "");
    glUniform1f(glGetUniformLocation(program(), "step"), 1);
    glClearColor(0, 1, 0, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    draw();
    EXPECT_EQ(pixel(1), kBlack | 1);
    EXPECT_EQ(pixel(4), kBlack | (1 + 3 + 4));
    EXPECT_EQ(pixel(12), kGreen);
}

TEST_F(Gpu, DrawsQuadsFromWideIndicesAndFarApartVertices) {
    constexpr uint32_t kFar = 70000;
    std::vector<std::array<float, 2>> positions(kFar + 1);
    positions[0] = {-1, -1}, positions[1] = {1, -1}, positions[2] = {1, 1}, positions[kFar] = {-1, 1};
    const uint32_t indices[] = {0, 1, 2, kFar};
    use_color_program();
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, positions.data());
    glVertexAttrib4f(1, 0, 0, 1, 1);
    glDrawElements(GL_QUADS, 4, GL_UNSIGNED_INT, indices);
    EXPECT_EQ(pixel(0, kSize - 1), kBlue);
    EXPECT_EQ(pixel(kSize - 1, 0), kBlue);
}

TEST_F(Gpu, ShadesFlatFromTheProvokingVertex) {
    const uint32_t colors[] = {kRed, kRed, kGreen, kBlue};
    glShadeModel(GL_FLAT);
    glVertexPointer(2, GL_FLOAT, 0, kQuad);
    glColorPointer(4, GL_UNSIGNED_BYTE, 0, colors);
    glEnableClientState(GL_VERTEX_ARRAY);
    glEnableClientState(GL_COLOR_ARRAY);
    draw();
    EXPECT_EQ(pixel(0), kGreen);
    EXPECT_EQ(pixel(kSize - 1, kSize - 1), kBlue);
    glDrawArrays(GL_POLYGON, 0, 3);
    EXPECT_EQ(pixel(0), kRed);
}

TEST_F(Gpu, DoesEveryLogicOperationOnOverlappingPrimitives) {
    constexpr uint32_t kSource = 0x9c35ff6a, kDestination = 0xa5c301f0;
    constexpr uint8_t kTwice[] = {0, 1, 2, 0, 1, 2};
    use_color_program();
    glEnable(GL_COLOR_LOGIC_OP);
    for (unsigned table = 0; table < 16; ++table) {
        const auto apply = [&](uint32_t d) {
            return (table & 1 ? kSource & d : 0) | (table & 2 ? kSource & ~d : 0) |
                   (table & 4 ? ~kSource & d : 0) | (table & 8 ? ~kSource & ~d : 0);
        };
        glLogicOp(GL_COPY);
        glVertexAttrib4Nubv(1, reinterpret_cast<const GLubyte*>(&kDestination));
        draw();
        glLogicOp(GL_CLEAR + table);
        glVertexAttrib4Nubv(1, reinterpret_cast<const GLubyte*>(&kSource));
        draw();
        glDrawElements(GL_TRIANGLES, 6, GL_UNSIGNED_BYTE, kTwice);
        EXPECT_EQ(pixel(kSize - 1, kSize - 2), apply(kDestination)) << table;
        EXPECT_EQ(pixel(1, 2), apply(apply(apply(kDestination)))) << table;
    }
}

TEST_F(Gpu, ClampsToHalfOfTheBorder) {
    constexpr float kBorder[] = {1, 0, 0, 1};
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, &kGreen);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP);
    glTexParameterfv(GL_TEXTURE_2D, GL_TEXTURE_BORDER_COLOR, kBorder);
    glEnable(GL_TEXTURE_2D);
    glTexCoord2f(3, 0.5f);
    glRectf(-1, -1, 1, 1);
    EXPECT_NEAR(pixel(0) & 0xff, 128, 2);
    EXPECT_NEAR(pixel(0) >> 8 & 0xff, 128, 2);
}

TEST_F(Gpu, FiltersFloatsWithinAndBetweenLevels) {
    if (*reinterpret_cast<const char*>(glGetString(GL_VERSION)) == '2')
        GTEST_SKIP() << "it has no textures of floats";
    constexpr float kTexels[] = {0, 0.4f, 0.8f, 0, 1};
    glTexImage2D(GL_TEXTURE_2D, 0, GL_R32F, 2, 2, 0, GL_RED, GL_FLOAT, kTexels);
    glTexImage2D(GL_TEXTURE_2D, 1, GL_R32F, 1, 1, 0, GL_RED, GL_FLOAT, &kTexels[4]);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    use_shaders(kPlainVertex, R"(#version 130
        uniform sampler2D floats;
        void main() {
            gl_FragColor = vec4(textureLod(floats, vec2(0.5, 0.25), 0).r, textureLod(floats, vec2(0.25, 0), 0).r,
                                textureLod(floats, vec2(0.5), 0.5).r, 1);
        })");
    draw();
    for (const auto& [shift, value] : {std::pair(0, 0.2), {8, 0.4}, {16, 0.65}})
        EXPECT_NEAR(pixel(0) >> shift & 0xff, 255 * value, 2) << shift;
}

TEST_F(Gpu, ReadsABufferOfThreeWordsATexel) {
    if (*reinterpret_cast<const char*>(glGetString(GL_VERSION)) == '2')
        GTEST_SKIP() << "it has no buffer textures";
    constexpr float kTexels[] = {1, 0, 1, 0, 1, 0, 1};
    GLuint buffer = 0;
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_TEXTURE_BUFFER, buffer);
    glBufferData(GL_TEXTURE_BUFFER, sizeof(kTexels), kTexels, GL_STATIC_DRAW);
    glTexBuffer(GL_TEXTURE_BUFFER, GL_RGB32F, buffer);
    use_shaders("#version 140\nin vec4 position; void main() { gl_Position = position; }", R"(#version 140
        uniform samplerBuffer texels;
        out vec4 color;
        void main() { color = texelFetch(texels, textureSize(texels) - 1); })");
    draw();
    EXPECT_EQ(pixel(0), kGreen);
}

TEST_F(Gpu, RefusesArraysOfCubesUnlessItOffersThem) {
    const std::string extensions = reinterpret_cast<const char*>(glGetString(GL_EXTENSIONS));
    const bool offers = extensions.find("GL_ARB_texture_cube_map_array") != std::string::npos;
    glBindTexture(GL_TEXTURE_CUBE_MAP_ARRAY, 0);
    EXPECT_EQ(glGetError(), offers ? GL_NO_ERROR : GL_INVALID_ENUM);
}

TEST_F(Gpu, SamplesRectanglesInTexels) {
    const uint32_t texels[] = {kRed, kGreen, kRed};
    glTexImage2D(GL_TEXTURE_RECTANGLE, 0, GL_RGBA8, 3, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels);
    glTexParameteri(GL_TEXTURE_RECTANGLE, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glEnable(GL_TEXTURE_RECTANGLE);
    glTexCoord2f(1.5f, 0.5f);
    glRectf(-1, -1, 1, 1);
    EXPECT_EQ(pixel(0), kGreen);
}

TEST_F(Gpu, RefusesToLinkWhatTheHardwareLacks) {
    const std::string log = use_shaders(
        kPlainVertex,
        "uniform sampler3D volume; void main() { gl_FragColor = texture3D(volume, gl_FragCoord.xyz); }");
    EXPECT_NE(log.find("3D"), std::string::npos) << log;
}

using Mali400 = Gpu;

TEST_F(Mali400, NamesTheLimitThatAShaderExceeds) {
    std::string steps;
    for (int step = 0; step < 200; ++step)
        steps += "p.x = exp2(p.x);";
    const char* fragment = "void main() { gl_FragColor = vec4(1); }";
    const std::string log = use_shaders(
        "attribute vec4 position; void main() { vec4 p = position;" + steps + "gl_Position = p; }", fragment);
    EXPECT_NE(log.find("512"), std::string::npos) << log;
}

TEST_F(Mali400, FindsArcTangentsWithoutSignBits) {
    use_program("position", "vec4(atan(vec2(-1, 1) * gl_FragCoord.x, vec2(-gl_FragCoord.x)) * vec2(-1, 1) / "
                            "3.1416 - 0.35, 0, 1)");
    draw();
    EXPECT_EQ(pixel(0), kBlack | 102 << 8 | 102);
}

TEST_F(Mali400, ScalesAProductOfPixelCoordinatesBeforeItOverflows) {
    use_program("position",
                "vec4(gl_FragCoord.x * floor(gl_FragCoord.y * 8192.0) * 0.000244140625, 0, 0, 0) / 112.5");
    draw();
    EXPECT_EQ(pixel(7, 1), 51u);
}

TEST_F(Mali400, SpillsVectorsAndComputesIntegersAsFloats) {
    ASSERT_EQ(use_shaders(kPlainVertex, R"(
        uniform int count;
        void main() {
            vec4 sums[8];
            for (int i = 0; i < 8; ++i) sums[i] = vec4(i, 1, 0, 8) * floor(gl_FragCoord.x);
            for (int round = 0; round < count / 2; ++round)
                for (int i = 0; i < 7; ++i) sums[i] += sums[i + 1];
            gl_FragColor = (sums[0] + sums[7]) / 255.0;
        })"),
              "");
    glUniform1i(glGetUniformLocation(program(), "count"), 7);
    draw();
    EXPECT_EQ(pixel(1), 72u << 24 | 9 << 8 | (12 + 7));
}

} // namespace
