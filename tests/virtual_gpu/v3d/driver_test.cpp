// The back end, and what the driver does in place of the hardware. It needs TEPUI_DEBUG=code.

#include "gl/fixture.h"

#include <algorithm>
#include <bit>
#include <regex>

namespace {

constexpr char kCover[] = R"(#version 130
    void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); })";

void use(std::initializer_list<std::pair<GLenum, std::string>> stages) {
    const GLuint program = glCreateProgram();
    for (const auto& [kind, source] : stages) {
        const GLuint shader = glCreateShader(kind);
        glShaderSource(shader, 1, std::array{source.c_str()}.data(), nullptr);
        glCompileShader(shader);
        glAttachShader(program, shader);
    }
    glLinkProgram(program);
    glUseProgram(program);
}

class BackEnd : public GlTest {
protected:
    using Words = std::vector<uint32_t>;

    BackEnd() : GlTest(EGL_OPENGL_ES_API) {}

    // Each of 16 invocations, `lane`, may change `words`.
    Words compute(const std::string& body, Words words) {
        const auto bytes = static_cast<GLsizeiptr>(words.size() * sizeof(uint32_t));
        GLuint buffer = 0;
        glGenBuffers(1, &buffer);
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, buffer);
        glBufferData(GL_SHADER_STORAGE_BUFFER, bytes, words.data(), GL_DYNAMIC_READ);
        testing::internal::CaptureStderr();
        use({{GL_COMPUTE_SHADER, "#version 310 es\nlayout(local_size_x = 16) in; layout(std430, binding = 0) "
                                 "buffer Words { uint words[]; };"
                                 "void main() { uint lane = gl_LocalInvocationIndex;" +
                                     body + "}"}});
        glDispatchCompute(1, 1, 1);
        glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
        if (const void* mapped = glMapBufferRange(GL_SHADER_STORAGE_BUFFER, 0, bytes, GL_MAP_READ_BIT))
            std::copy_n(static_cast<const uint32_t*>(mapped), words.size(), words.begin());
        listing_ = testing::internal::GetCapturedStderr();
        return words;
    }

    bool listing_has(const char* pattern) const { return std::regex_search(listing_, std::regex(pattern)); }

    // Each lane stirs `count` values, for a number of rounds of its own.
    void expect_values_to_survive(uint32_t count) {
        std::string loads, round, stores;
        for (uint32_t index = 0; index < count; ++index) {
            const std::string name = "v" + std::to_string(index),
                              place = "words[" + std::to_string(16 * index) + "u + lane]";
            loads.append("uint ").append(name).append(" = ").append(place).append(";");
            round.append(name).append(" += v").append(std::to_string((index + 1) % count)).append(" >> 1;");
            stores.append(place).append(" = ").append(name).append(";");
        }
        Words given(size_t{16} * count);
        std::ranges::generate(given, [value = 1u]() mutable { return value *= 0x9e3779b1; });
        Words expected = given;
        for (uint32_t lane = 0; lane < 16; ++lane) {
            for (uint32_t step = 0; step < lane % 4 * count; ++step)
                expected[step % count * 16 + lane] += expected[(step + 1) % count * 16 + lane] >> 1;
        }
        EXPECT_EQ(compute(loads + "for (uint i = 0u; i < lane % 4u; ++i) {" + round + "}" + stores, given),
                  expected);
    }

private:
    std::string listing_;
};

TEST_F(BackEnd, GivesUpThreadsAndThenSpills) {
    expect_values_to_survive(8);
    EXPECT_TRUE(listing_has("4 threads, 0 spills"));
    expect_values_to_survive(20);
    EXPECT_TRUE(listing_has("2 threads, 0 spills"));
    expect_values_to_survive(90);
    EXPECT_TRUE(listing_has("2 threads, [1-9][0-9]* spills"));
}

TEST_F(BackEnd, DividesAndCountsBitsWithoutInstructionsForThem) {
    constexpr uint32_t kNumbers[] = {0xffffffff, 0x80000001, 0x1000001, 3};
    Words given(size_t{16} * 6), expected = given;
    for (uint32_t lane = 0; lane < 16; ++lane) {
        const uint32_t a = given[lane] = kNumbers[lane % 4], b = given[16 + lane] = kNumbers[lane / 4];
        const uint32_t results[] = {a / b,
                                    a % b,
                                    static_cast<uint32_t>(static_cast<int32_t>(a) / static_cast<int32_t>(b)),
                                    static_cast<uint32_t>(uint64_t{a} * b >> 32),
                                    static_cast<uint32_t>(std::popcount(a)),
                                    static_cast<uint32_t>(std::countr_zero(a + 3))};
        for (uint32_t index = 0; index < std::size(results); ++index)
            expected[16 * index + lane] = results[index];
    }
    EXPECT_EQ(compute(R"(uint a = words[lane], b = words[16u + lane], high, low;
                         umulExtended(a, b, high, low);
                         uint results[] = uint[](a / b, a % b, uint(int(a) / int(b)), high, uint(bitCount(a)), uint(findLSB(a + 3u)));
                         for (uint i = 0u; i < 6u; ++i) words[16u * i + lane] = results[i];)",
                      given),
              expected);
}

TEST_F(BackEnd, UsesBothUnitsInOneInstruction) {
    const Words words = compute(
        R"(vec4 v = vec4(lane) + vec4(1, 2, 3, 4); if (lane == 0u) words[0] = uint(dot(v, v));)", {0});
    EXPECT_EQ(words[0], 30u);
    EXPECT_TRUE(listing_has("FAdd [^;\n]*; FMul"));
}

using Emulation = GlTest;

TEST_F(Emulation, DrawsToEightAttachments) {
    std::array<GLuint, 8> buffers{};
    std::array<GLenum, 8> points{};
    GLuint framebuffer = 0;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glGenRenderbuffers(buffers.size(), buffers.data());
    for (unsigned index = 0; index < buffers.size(); ++index) {
        glBindRenderbuffer(GL_RENDERBUFFER, buffers[index]);
        glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, kSize, kSize);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, points[index] = GL_COLOR_ATTACHMENT0 + index,
                                  GL_RENDERBUFFER, buffers[index]);
    }
    glDrawBuffers(points.size(), points.data());
    use({{GL_VERTEX_SHADER, kCover},
         {GL_FRAGMENT_SHADER, "#version 130\nvoid main() { for (int i = 0; i < 8; ++i) gl_FragData[i] = "
                              "vec4((i + 1) / 255.0, 0, 0, 1); }"}});
    glDrawArrays(GL_TRIANGLES, 0, 3);
    for (unsigned index = 0; index < points.size(); ++index) {
        glReadBuffer(points[index]);
        EXPECT_EQ(pixel(3, 3), kBlack + index + 1);
    }
}

TEST_F(Emulation, FiltersAcrossTheEdgesOfACubeOnlyIfAsked) {
    for (GLenum face = 0; face < 6; ++face)
        glTexImage2D(GL_TEXTURE_CUBE_MAP_POSITIVE_X + face, 0, GL_RGBA8, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                     face == 3 ? &kGreen : &kRed);
    for (GLenum axis : {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T})
        glTexParameteri(GL_TEXTURE_CUBE_MAP, axis, GL_CLAMP_TO_EDGE);
    use({{GL_VERTEX_SHADER, kCover},
         {GL_FRAGMENT_SHADER,
          "uniform samplerCube sky; void main() { gl_FragColor = textureCube(sky, vec3(0.9, -1, 0)); }"}});
    glDrawArrays(GL_TRIANGLES, 0, 3);
    EXPECT_EQ(pixel(0), kGreen);
    glEnable(GL_TEXTURE_CUBE_MAP_SEAMLESS);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    EXPECT_GT(pixel(0) & 0xff, 0x40u);
}

} // namespace
