#include "gl/fixture.h"

#include <vector>

namespace {

class Textures : public GlTest {
protected:
    static GLuint create(GLenum target) {
        GLuint name = 0;
        glCreateTextures(target, 1, &name);
        return name;
    }

    // With levels of 4 x 4 and 2 x 2.
    static GLuint layers(GLenum format, GLsizei count) {
        const GLuint name = create(GL_TEXTURE_2D_ARRAY);
        glTextureStorage3D(name, 2, format, 4, 4, count);
        return name;
    }

    static uint32_t texel(GLuint texture, GLint level, GLint z, GLenum format = GL_RGBA) {
        uint32_t color = 0;
        glGetTextureSubImage(texture, level, 1, 1, z, 1, 1, 1, format, GL_UNSIGNED_BYTE, sizeof(color),
                             &color);
        return color;
    }

    static void clear(GLuint texture, uint32_t color) {
        glClearTexImage(texture, 0, GL_RGBA, GL_UNSIGNED_BYTE, &color);
    }

    static GLuint framebuffer() {
        GLuint name = 0;
        glCreateFramebuffers(1, &name);
        return name;
    }
};

TEST_F(Textures, AViewSharesTheBitsOfItsLevelsAndLayers) {
    const GLuint original = layers(GL_RGBA8, 3);
    glClearTexImage(original, 1, GL_RGBA, GL_UNSIGNED_BYTE, &kRed);
    GLuint view = 0;
    glGenTextures(1, &view);
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glTextureView(view, GL_TEXTURE_2D, original, GL_R16, 1, 1, 2, 1));
    glTextureView(view, GL_TEXTURE_2D, original, GL_R32UI, 1, 1, 2, 1);
    glClearTexImage(view, 0, GL_RED_INTEGER, GL_UNSIGNED_INT, &kBlue);
    EXPECT_EQ(texel(original, 1, 1), kRed);
    EXPECT_EQ(texel(original, 1, 2), kBlue);
}

TEST_F(Textures, MipmapsOfEveryKindOfFormatKeepAPlainColor) {
    const std::vector<uint32_t> green(4 * 4 * 2, kGreen);
    for (const GLenum format : {GL_RGB565, GL_SRGB8_ALPHA8, GL_RGB9_E5, GL_COMPRESSED_RGB_S3TC_DXT1_EXT,
                                GL_COMPRESSED_RG_RGTC2, GL_COMPRESSED_RGB_BPTC_UNSIGNED_FLOAT}) {
        const GLuint texture = layers(format, 2);
        glTextureSubImage3D(texture, 0, 0, 0, 0, 4, 4, 2, GL_RGBA, GL_UNSIGNED_BYTE, green.data());
        glGenerateTextureMipmap(texture);
        EXPECT_EQ(texel(texture, 1, 1), kGreen) << std::hex << format;
    }
}

TEST_F(Textures, BlocksCopyToTexelsOfTheirSize) {
    const std::array<uint32_t, 2> block{0x07e0, 0};
    const GLuint words = layers(GL_RG32UI, 1);
    const GLuint blocks = layers(GL_COMPRESSED_RGB_S3TC_DXT1_EXT, 1);
    glClearTexImage(words, 0, GL_RG_INTEGER, GL_UNSIGNED_INT, block.data());
    glCopyImageSubData(words, GL_TEXTURE_2D_ARRAY, 0, 3, 3, 0, blocks, GL_TEXTURE_2D_ARRAY, 0, 0, 0, 0, 1, 1,
                       1);
    EXPECT_EQ(texel(blocks, 0, 0), kGreen);
    std::array<uint32_t, 2> read{};
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glGetCompressedTextureImage(blocks, 0, 7, read.data()));
    glGetCompressedTextureImage(blocks, 0, sizeof(read), read.data());
    EXPECT_EQ(read, block);
}

TEST_F(Textures, TheFacesOfACubeMakeOneImageInWhateverOrderTheyCome) {
    const GLuint cube = create(GL_TEXTURE_CUBE_MAP);
    glBindTextureUnit(0, cube);
    for (const uint32_t face : {4, 0, 5, 2, 1, 3}) {
        const std::vector<uint32_t> texels(16, face);
        for (const GLint level : {1, 0})
            glTexImage2D(GL_TEXTURE_CUBE_MAP_POSITIVE_X + face, level, GL_RGBA8, 4 >> level, 4 >> level, 0,
                         GL_RGBA, GL_UNSIGNED_BYTE, texels.data());
    }
    for (GLint face = 0; face < 6; ++face)
        EXPECT_EQ(texel(cube, 1, face), static_cast<uint32_t>(face));
}

TEST_F(Textures, IntegersKeepAllTheirBitsWhenBytesAreSwapped) {
    const GLuint texture = create(GL_TEXTURE_1D_ARRAY);
    glTextureStorage2D(texture, 1, GL_R32UI, 1, 2);
    std::array<uint32_t, 2> words{0x01020304, 0xf1f2f3f5};
    glPixelStorei(GL_UNPACK_SWAP_BYTES, GL_TRUE);
    glTextureSubImage2D(texture, 0, 0, 0, 1, 2, GL_RED_INTEGER, GL_UNSIGNED_INT, words.data());
    glGetTextureImage(texture, 0, GL_RED_INTEGER, GL_UNSIGNED_INT, sizeof(words), words.data());
    EXPECT_EQ(words, (std::array<uint32_t, 2>{0x04030201, 0xf5f3f2f1}));
}

TEST_F(Textures, TheEncodersErrorsDoNotReachSmallerMipmaps) {
    const std::array<uint32_t, 4> columns{kRed, kGreen, kBlue, 0xffffffff};
    std::vector<uint32_t> texels;
    for (unsigned index = 0; index < 16 * 16; ++index)
        texels.push_back(columns[index / 4 % 4]);
    const GLuint texture = create(GL_TEXTURE_2D);
    glTextureStorage2D(texture, 5, GL_COMPRESSED_RGB_S3TC_DXT1_EXT, 16, 16);
    glTextureSubImage2D(texture, 0, 0, 0, 16, 16, GL_RGBA, GL_UNSIGNED_BYTE, texels.data());
    glGenerateTextureMipmap(texture);
    std::array<float, 3> mean{};
    glGetTextureImage(texture, 4, GL_RGB, GL_FLOAT, sizeof(mean), mean.data());
    for (const float channel : mean)
        EXPECT_NEAR(channel, 0.5, 0.03);
}

TEST_F(Textures, ASamplerObjectDecidesWhetherATextureIsComplete) {
    use_texture_program();
    const std::vector<uint32_t> red(4, kRed);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 2, 2, 0, GL_RGBA, GL_UNSIGNED_BYTE, red.data());
    GLuint sampler = 0;
    glGenSamplers(1, &sampler);
    glBindSampler(0, sampler);
    draw_column(0);
    glSamplerParameteri(sampler, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    draw_column(1);
    glDeleteSamplers(1, &sampler);
    draw_column(2);
    EXPECT_EQ((std::array{pixel(0), pixel(1), pixel(2)}), (std::array{kBlack, kRed, kBlack}));
}

TEST_F(Textures, AReductionPicksEachChannelFromTheTexelsWithWeight) {
    use_texture_program();
    const std::array<uint32_t, 2> texels{0xff001020, 0xff300040};
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 2, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels.data());
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    for (const auto& [mode, expected] : {std::pair{GL_MIN, 0xff000020}, {GL_MAX, 0xff301040}}) {
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_REDUCTION_MODE_ARB, mode);
        draw_column(0);
        EXPECT_EQ(pixel(0), expected);
    }
}

TEST_F(Textures, AClearReachesAllLayersOfEachAttachment) {
    const std::array textures{layers(GL_RGBA8, 2), layers(GL_RGBA8, 3)};
    const std::array<GLenum, 2> buffers{GL_COLOR_ATTACHMENT0, GL_COLOR_ATTACHMENT1};
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer());
    for (const unsigned index : {0, 1}) {
        clear(textures[index], kBlack);
        glFramebufferTexture(GL_FRAMEBUFFER, buffers[index], textures[index], 0);
    }
    glDrawBuffers(2, buffers.data());
    glColorMaski(0, GL_TRUE, GL_FALSE, GL_FALSE, GL_FALSE);
    glColorMaski(1, GL_FALSE, GL_TRUE, GL_FALSE, GL_FALSE);
    glClearColor(1, 1, 1, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    EXPECT_EQ(texel(textures[0], 0, 1), kRed);
    EXPECT_EQ(texel(textures[1], 0, 2), kGreen);
}

TEST_F(Textures, AFramebufferSaysWhyItIsIncomplete) {
    const GLuint name = framebuffer();
    const auto status = [&] { return static_cast<int>(glCheckNamedFramebufferStatus(name, GL_FRAMEBUFFER)); };
    EXPECT_EQ(status(), GL_FRAMEBUFFER_INCOMPLETE_MISSING_ATTACHMENT);
    glNamedFramebufferParameteri(name, GL_FRAMEBUFFER_DEFAULT_WIDTH, 1);
    glNamedFramebufferParameteri(name, GL_FRAMEBUFFER_DEFAULT_HEIGHT, 1);
    EXPECT_EQ(status(), GL_FRAMEBUFFER_COMPLETE);
    glNamedFramebufferTextureLayer(name, GL_COLOR_ATTACHMENT0, layers(GL_RGB9_E5, 1), 0, 0);
    EXPECT_EQ(status(), GL_FRAMEBUFFER_INCOMPLETE_ATTACHMENT);
    glNamedFramebufferTextureLayer(name, GL_COLOR_ATTACHMENT0, layers(GL_R8I, 1), 0, 0);
    glNamedFramebufferTexture(name, GL_DEPTH_ATTACHMENT, layers(GL_DEPTH_COMPONENT16, 1), 0);
    EXPECT_EQ(status(), GL_FRAMEBUFFER_INCOMPLETE_LAYER_TARGETS);
}

TEST_F(Textures, AFlippedFramebufferHasItsFirstRowLast) {
    const GLuint texture = layers(GL_RGBA8, 1);
    clear(texture, kBlack);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer());
    glFramebufferTextureLayer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, texture, 0, 0);
    glFramebufferParameteri(GL_FRAMEBUFFER, GL_FRAMEBUFFER_FLIP_Y_MESA, GL_TRUE);
    glEnable(GL_SCISSOR_TEST);
    glScissor(0, 2, 4, 1);
    glClearBufferfv(GL_COLOR, 0, std::array{0.0f, 0.0f, 1.0f, 1.0f}.data());
    EXPECT_EQ(pixel(1, 2), kBlue);
    EXPECT_EQ(texel(texture, 0, 0), kBlue);
}

TEST_F(Textures, StorageRefusesWhatItsTargetCannotHold) {
    const struct {
        GLenum target, format;
        GLsizei levels, width, depth;
        GLenum error;
    } cases[] = {
        {GL_TEXTURE_3D, GL_DEPTH_COMPONENT16, 1, 4, 4, GL_INVALID_OPERATION},
        {GL_TEXTURE_3D, GL_COMPRESSED_RED_RGTC1, 1, 4, 4, GL_INVALID_OPERATION},
        {GL_TEXTURE_3D, GL_COMPRESSED_RGBA_BPTC_UNORM, 4, 4, 8, GL_NO_ERROR},
        {GL_TEXTURE_2D_ARRAY, GL_RGBA8, 4, 4, 8, GL_INVALID_OPERATION},
        {GL_TEXTURE_2D_ARRAY, GL_RGBA, 1, 4, 1, GL_INVALID_ENUM},
        {GL_TEXTURE_2D_ARRAY, GL_RGBA8, 1, INT32_MAX, 1, GL_INVALID_VALUE},
        {GL_TEXTURE_CUBE_MAP_ARRAY, GL_RGBA8, 1, 4, 7, GL_INVALID_VALUE},
    };
    for (const auto& each : cases) {
        glTextureStorage3D(create(each.target), each.levels, each.format, each.width, 4, each.depth);
        EXPECT_EQ(glGetError(), each.error) << &each - cases;
    }
}

TEST_F(Textures, AFetchDecodesSrgbWhateverTheSamplerSays) {
    constexpr uint32_t kGray = 0xff808080;
    glTexImage2D(GL_TEXTURE_2D, 0, GL_SRGB8_ALPHA8, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, &kGray);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_SRGB_DECODE_EXT, GL_SKIP_DECODE_EXT);
    for (const bool fetches : {false, true, false}) {
        const std::string source =
            std::string("#version 130\nuniform sampler2D images[2];\nvoid main() { gl_FragColor = ") +
            (fetches ? "texelFetch(images[1], ivec2(0), 0); }" : "texture(images[1], vec2(0)); }");
        const char* text = source.c_str();
        glUseProgram(glCreateShaderProgramv(GL_FRAGMENT_SHADER, 1, &text));
        glRectf(-1, -1, 1, 1);
        EXPECT_NEAR(pixel(0) & 0xff, fetches ? 55 : 128, 1);
    }
}

} // namespace
