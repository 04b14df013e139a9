// What the driver makes up for, or takes a short cut in, drawn through GL on the model.

#include "gl/modern_fixture.h"

#include <chrono>
#include <thread>

namespace {

class Gen9 : public ModernGlTest {
protected:
    Gen9() { language_version = 330; }

    static GLuint use_fragment_shader(const std::string& text) {
        return use_shaders({{GL_VERTEX_SHADER, "void main() { gl_Position = CORNER; }"},
                            {GL_FRAGMENT_SHADER, "#extension GL_ARB_shader_image_load_store : require\n"
                                                 "#extension GL_ARB_shader_storage_buffer_object : require\n"
                                                 "#extension GL_ARB_shading_language_420pack : require\n"
                                                 "out vec4 color;" +
                                                     text}});
    }

    static bool offers(const std::string& extension) {
        const std::string_view all = reinterpret_cast<const char*>(glGetString(GL_EXTENSIONS));
        return all.find(extension + " ") != std::string_view::npos;
    }

    static void draw() { glDrawArrays(GL_TRIANGLE_STRIP, 0, 4); }

    static GLuint make_texture(GLenum target) {
        GLuint texture = 0;
        glGenTextures(1, &texture);
        glBindTexture(target, texture);
        return texture;
    }
};

TEST_F(Gen9, ALoadOutsideAnImageWithoutAlphaIsOpaque) {
    const GLuint texture = make_texture(GL_TEXTURE_2D);
    glTexStorage2D(GL_TEXTURE_2D, 1, GL_R32I, 1, 1);
    glBindImageTexture(0, texture, 0, false, 0, GL_READ_WRITE, GL_R32I);
    use_fragment_shader("layout(r32i) coherent uniform iimage2D image;"
                        "void main() { color = vec4(imageLoad(image, ivec2(5)).rara); }");
    draw();
    EXPECT_EQ(pixel(0), kGreen);
}

TEST_F(Gen9, BiasesFloatingDepthInUnitsOfItsLastPlace) {
    const GLuint texture = make_texture(GL_TEXTURE_2D);
    glTexStorage2D(GL_TEXTURE_2D, 1, GL_DEPTH_COMPONENT32F, 1, 1);
    GLuint framebuffer = 0;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferTexture(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, texture, 0);
    glEnable(GL_DEPTH_TEST);
    glDepthFunc(GL_ALWAYS);
    glEnable(GL_POLYGON_OFFSET_FILL);
    glPolygonOffset(0, 1 << 21);
    use_fragment_shader("void main() {}");
    draw();
    float depth = 0;
    glReadPixels(0, 0, 1, 1, GL_DEPTH_COMPONENT, GL_FLOAT, &depth);
    EXPECT_EQ(depth, 0.625f);
}

TEST_F(Gen9, LoadsWhatItStoredInFormatsThatTypedLoadsLack) {
    const struct {
        GLenum format;
        std::string layout, prefix, stored, loaded = stored;
    } cases[] = {{GL_RGBA8, "rgba8", "", "0.2, 0.4, 1, 0.6"},
                 {GL_RG8_SNORM, "rg8_snorm", "", "-1, 0.4, 0.5, 0.5", "-1, 0.4, 0, 1"},
                 {GL_RGBA16, "rgba16", "", "0.1, 0.3, 0.7, 0.9"},
                 {GL_RGBA16_SNORM, "rgba16_snorm", "", "0.1, -0.3, -0.7, 0.9"},
                 {GL_RGB10_A2, "rgb10_a2", "", "0.1, 0.3, 0.7, 0.3333"},
                 {GL_R11F_G11F_B10F, "r11f_g11f_b10f", "", "0.5, 3, 40, 1"},
                 {GL_RGB10_A2UI, "rgb10_a2ui", "u", "1, 1000, 77, 2"},
                 {GL_RG32F, "rg32f", "", "-5, 70, 0, 1"}};
    for (const auto& [format, layout, prefix, stored, loaded] : cases) {
        const GLuint texture = make_texture(GL_TEXTURE_2D);
        glTexStorage2D(GL_TEXTURE_2D, 1, format, kSize, kSize);
        glBindImageTexture(0, texture, 0, false, 0, GL_READ_WRITE, format);
        std::ostringstream text;
        text << "layout(" << layout << ") uniform " << prefix << "image2D image; void main() {"
             << "imageStore(image, ivec2(gl_FragCoord), " << prefix << "vec4(" << stored << "));"
             << "vec4 texel = vec4(imageLoad(image, ivec2(gl_FragCoord)));"
             << "color = vec4(0, distance(texel, vec4(" << loaded << ")) < 0.01, 0, 1); }";
        use_fragment_shader(text.str());
        draw();
        EXPECT_EQ(pixel(5, 3), kGreen) << layout;
    }
}

TEST_F(Gen9, KeepsTheSamplesOfAStorageImageApart) {
    const GLuint texture = make_texture(GL_TEXTURE_2D_MULTISAMPLE_ARRAY);
    glTexImage3DMultisample(GL_TEXTURE_2D_MULTISAMPLE_ARRAY, 4, GL_RGBA8, kSize, kSize, 2, true);
    glBindImageTexture(0, texture, 0, true, 0, GL_READ_WRITE, GL_RGBA8);
    use_fragment_shader(R"(
        layout(rgba8) uniform image2DMSArray image;
        void main() {
            for (int layer = 1; layer >= 0; --layer)
                for (int index = 0; index <= 4; ++index)
                    imageStore(image, ivec3(gl_FragCoord.xy, layer), index, vec4(index, layer, 9, 255) / 255.0);
            color = imageLoad(image, ivec3(gl_FragCoord.xy, 1), 2);
        })");
    draw();
    EXPECT_EQ(pixel(5, 3), 0xff090102);
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
    use_fragment_shader("uniform sampler2DMSArray image;"
                        "void main() { color = texelFetch(image, ivec3(gl_FragCoord.xy, 1), 0); }");
    draw();
    EXPECT_EQ(pixel(5, 3), 0xff090100);
}

TEST_F(Gen9, ADiscardedPixelStaysInNoLoop) {
    // A discard that a loop calls is a `terminate`.
    use_fragment_shader(R"(
        void keep_even(int column) { if (column % 2 == 1) discard; }
        void main() {
            int column = int(gl_FragCoord.x), steps = 0;
            for (int index = 0; index < 2; ++index) keep_even(column);
            for (; column != 0; column -= 2) ++steps;
            color = vec4(steps / 255.0, 0, 0, 1);
        })");
    draw();
    EXPECT_EQ(pixel(6), kBlack | 3);
    EXPECT_EQ(pixel(7), kBlack);
}

TEST_F(Gen9, HelpersStayInALoopThatMayDiscard) {
    const GLuint program = use_fragment_shader(R"(
        uniform int count;
        void main() {
            float sum = 0.0, slopes = 0.0;
            for (int index = 0; index < count; ++index) {
                if (sum < -1.0) discard;
                sum += gl_FragCoord.x;
                slopes += dFdx(sum);
            }
            color = vec4(slopes / 255.0, 0, 0, 1);
        })");
    glUniform1i(glGetUniformLocation(program, "count"), 3);
    draw_column(4);
    EXPECT_EQ(pixel(4), kBlack | (1 + 2 + 3));
}

TEST_F(Gen9, AFragmentReadsALayerAndAViewportThatDoNotExist) {
    use_shaders(
        {{GL_VERTEX_SHADER, "#extension GL_AMD_vertex_shader_layer : require\n"
                            "#extension GL_AMD_vertex_shader_viewport_index : require\n"
                            "void main() { gl_Position = CORNER; gl_Layer = 3; gl_ViewportIndex = 40; }"},
         {GL_FRAGMENT_SHADER,
          "#extension GL_ARB_fragment_layer_viewport : require\n"
          "out vec4 color; void main() { color = vec4(gl_Layer, gl_ViewportIndex, 0, 255) / 255.0; }"}});
    draw();
    EXPECT_EQ(pixel(5), kBlack | 40 << 8 | 3);
}

TEST_F(Gen9, AddressesARectangleInTexels) {
    const uint32_t texels[] = {kRed, kRed, kGreen, kRed};
    make_texture(GL_TEXTURE_RECTANGLE);
    glTexImage2D(GL_TEXTURE_RECTANGLE, 0, GL_RGBA8, 4, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels);
    use_fragment_shader(
        "uniform sampler2DRect image; void main() { color = texture(image, gl_FragCoord.xy); }");
    draw();
    EXPECT_EQ(pixel(2), kGreen);
}

TEST_F(Gen9, SendsOneValueAsBothAddressAndOperand) {
    const GLuint buffer = make_buffer(GL_SHADER_STORAGE_BUFFER, std::vector<int>(kSize, -1));
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, buffer);
    use_fragment_shader(
        "layout(std430, binding = 0) buffer Block { int words[]; };"
        "void main() { int x = int(gl_FragCoord.x); color = vec4(atomicMax(words[x], x * 4)); }");
    draw();
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
    EXPECT_EQ(read_value<int>(buffer, 5), 20);
}

TEST_F(Gen9, OffersNoExtensionThatExceedsIt) {
    EXPECT_FALSE(offers("GL_ARB_compute_shader"));
    EXPECT_FALSE(offers("GL_AMD_pinned_memory"));
    EXPECT_FALSE(offers("GL_EXT_texture_mirror_clamp"));
    EXPECT_FALSE(offers("GL_ATI_texture_mirror_once"));
    EXPECT_TRUE(offers("GL_ARB_shader_storage_buffer_object"));
}

TEST_F(Gen9, BlendsToFourBitsAChannel) {
    GLuint framebuffer = 0;
    const GLuint texture = make_texture(GL_TEXTURE_2D);
    glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA4, kSize, kSize);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, texture, 0);
    glClearColor(1, 0, 0, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE);
    use_fragment_shader("void main() { color = vec4(0, 1, 0, 0); }");
    draw();
    EXPECT_EQ(pixel(5), kRed | kGreen);
}

TEST_F(Gen9, ReadsZerosBeyondAPushedUniformBuffer) {
    use_fragment_shader("layout(std140, binding = 0) uniform Block { vec4 near, gap, far; };"
                        "void main() { color = near + far; }");
    const GLuint buffer = make_buffer<float>(GL_UNIFORM_BUFFER, {0, 1, 0, 1, 0, 0, 0, 0, 1, 0, 1, 0});
    glBindBufferRange(GL_UNIFORM_BUFFER, 0, buffer, 0, 9 * sizeof(float));
    draw_column(0);
    glBindBufferBase(GL_UNIFORM_BUFFER, 0, buffer);
    draw_column(1);
    EXPECT_EQ(pixel(0), kRed | kGreen);
    EXPECT_EQ(pixel(1), kRed | kGreen | kBlue);
}

TEST_F(Gen9, FollowsChangesToMoreUniformBuffersThanItPushes) {
    use_fragment_shader(
        "layout(std140, binding = 0) uniform Block { float part; } blocks[4];"
        "void main() { color = vec4(blocks[0].part, blocks[1].part, blocks[2].part, blocks[3].part); }");
    const GLuint zero = make_buffer<float>(GL_UNIFORM_BUFFER, {0, 0, 0, 0}),
                 one = make_buffer<float>(GL_UNIFORM_BUFFER, {1, 0, 0, 0});
    for (int column = 0; column < 4; ++column) {
        for (int block = 0; block < 4; ++block)
            glBindBufferBase(GL_UNIFORM_BUFFER, block, block == column ? one : zero);
        draw_column(column);
    }
    for (int column = 0; column < 4; ++column)
        EXPECT_EQ(pixel(column), 0xffu << 8 * column);
}

TEST_F(Gen9, SmallBuffersShareObjectsAndKeepTheirOwnBytes) {
    use_fragment_shader("layout(std140, binding = 0) uniform Block { uint word; };"
                        "void main() { color = vec4(word & 255u, word >> 8, 0, 255) / 255.0; }");
    std::vector<GLuint> buffers;
    for (uint32_t word = 0; word < 3000; ++word)
        buffers.push_back(make_buffer(GL_UNIFORM_BUFFER, std::vector(4 + word % 3 * 100, word)));
    for (int column = 0; column < kSize; ++column) {
        glBindBufferBase(GL_UNIFORM_BUFFER, 0, buffers[column * 199]);
        draw_column(column);
    }
    for (int column = 0; column < kSize; ++column)
        EXPECT_EQ(pixel(column), kBlack | column * 199);
}

TEST_F(Gen9, TimestampsKeepTheHostsPace) {
    using Clock = std::chrono::steady_clock;
    struct Reading {
        Clock::time_point before = Clock::now(), after;
        GLint64 direct = 0, queried = 0;
    };
    const auto read = [] {
        GLuint query = 0;
        glGenQueries(1, &query);
        Reading reading;
        glGetInteger64v(GL_TIMESTAMP, &reading.direct);
        reading.after = Clock::now();
        glQueryCounter(query, GL_TIMESTAMP);
        glGetQueryObjecti64v(query, GL_QUERY_RESULT, &reading.queried);
        return reading;
    };
    const Reading first = read();
    std::this_thread::sleep_for(std::chrono::milliseconds(300));
    const Reading second = read();
    constexpr int kTick = 84;
    EXPECT_GE(second.direct - first.direct + kTick, (second.before - first.after).count());
    EXPECT_LE(second.direct - first.direct - kTick, (second.after - first.before).count());
    EXPECT_GE(second.queried + kTick, second.direct);
    EXPECT_LE(second.queried - second.direct - kTick, (Clock::now() - second.before).count());
}

} // namespace
