// The stages and operations that are generated for the fixed functions.

#include "gl/fixture.h"

#include <functional>

namespace {

using Vec4 = std::array<float, 4>;

class FixedStages : public GlTest {
protected:
    static void light(GLenum name, Vec4 value) { glLightfv(GL_LIGHT0, name, value.data()); }
    static void environment(GLenum name, GLint value) { glTexEnvi(GL_TEXTURE_ENV, name, value); }

    static void enable_light() {
        glEnable(GL_LIGHTING);
        glEnable(GL_LIGHT0);
    }

    // One texel of (0.2, 0.4, 0.6, 0.8).
    static void enable_texture(GLenum format, GLenum mode) {
        const uint32_t texel = 0xcc996633;
        glTexImage2D(GL_TEXTURE_2D, 0, format, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, &texel);
        glEnable(GL_TEXTURE_2D);
        environment(GL_TEXTURE_ENV_MODE, mode);
    }

    static GLuint use_shader(GLenum type, const char* source) {
        const GLuint shader = glCreateShader(type);
        glShaderSource(shader, 1, &source, nullptr);
        glCompileShader(shader);
        const GLuint program = glCreateProgram();
        glAttachShader(program, shader);
        glLinkProgram(program);
        glUseProgram(program);
        return program;
    }

    // Draws a quad over the window, and looks at the pixel in its corner.
    static void expect_color(const Vec4& expected) {
        glClear(GL_COLOR_BUFFER_BIT);
        glVertexPointer(2, GL_FLOAT, 0, kQuad);
        glEnableClientState(GL_VERTEX_ARRAY);
        glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
        Vec4 color;
        glReadPixels(0, 0, 1, 1, GL_RGBA, GL_FLOAT, color.data());
        for (unsigned channel = 0; channel < color.size(); ++channel)
            EXPECT_NEAR(color[channel], expected[channel], 0.01) << "channel " << channel;
    }
};

constexpr Vec4 kColor = {0.5, 0.25, 1, 0.5};
constexpr Vec4 kNothing = {0, 0, 0, 1};

TEST_F(FixedStages, FollowTheEquations) {
    const struct {
        const char* what;
        std::function<void()> set_up;
        Vec4 color;
    } cases[] = {
        {"no state", [] {}, kColor},
        {"default light", enable_light, {0.84, 0.84, 0.84, 1}},
        {"colour material", [] { enable_light(), glEnable(GL_COLOR_MATERIAL); }, {0.6, 0.3, 1, 0.5}},
        {"long normal",
         [] { enable_light(), glNormal3f(0, 8, 6), glEnable(GL_NORMALIZE); },
         {0.52, 0.52, 0.52, 1}},
        {"attenuation",
         [] {
             enable_light(), light(GL_POSITION, {0, 0, 100, 1}), light(GL_LINEAR_ATTENUATION, {0.01});
         },
         {0.44, 0.44, 0.44, 1}},
        {"outside the spot",
         [] {
             enable_light(), light(GL_POSITION, {0, 0, 1, 1}), light(GL_SPOT_CUTOFF, {10});
         },
         {0.04, 0.04, 0.04, 1}},
        {"back face",
         [] { enable_light(), glLightModeli(GL_LIGHT_MODEL_TWO_SIDE, 1), glFrontFace(GL_CW); },
         {0.04, 0.04, 0.04, 1}},
        {"modulate", [] { enable_texture(GL_RGBA, GL_MODULATE); }, {0.1, 0.1, 0.6, 0.4}},
        {"replace without alpha", [] { enable_texture(GL_RGB, GL_REPLACE); }, {0.2, 0.4, 0.6, 0.5}},
        {"replace with alpha alone", [] { enable_texture(GL_ALPHA, GL_REPLACE); }, {0.5, 0.25, 1, 0.8}},
        {"decal", [] { enable_texture(GL_RGBA, GL_DECAL); }, {0.26, 0.37, 0.68, 0.5}},
        {"add intensity", [] { enable_texture(GL_INTENSITY, GL_ADD); }, {0.7, 0.45, 1, 0.7}},
        {"blend", [] { enable_texture(GL_LUMINANCE_ALPHA, GL_BLEND); }, {0.4, 0.2, 0.8, 0.4}},
        {"combine",
         [] {
             enable_texture(GL_RGBA, GL_COMBINE), environment(GL_COMBINE_RGB, GL_SUBTRACT),
                 environment(GL_RGB_SCALE, 2);
         },
         {0, 0.3, 0, 0.4}},
        {"incomplete texture", [] { glEnable(GL_TEXTURE_1D); }, kColor},
        {"fog",
         [] { glEnable(GL_FOG), glFogi(GL_FOG_MODE, GL_LINEAR), glFogf(GL_FOG_START, -1); },
         {0.25, 0.125, 0.5, 0.5}},
        {"colour sum", [] { glEnable(GL_COLOR_SUM), glSecondaryColor3f(0.25, 0, 1); }, {0.75, 0.25, 1, 0.5}},
        {"alpha passes", [] { glEnable(GL_ALPHA_TEST), glAlphaFunc(GL_GEQUAL, 0.5); }, kColor},
        {"alpha fails", [] { glEnable(GL_ALPHA_TEST), glAlphaFunc(GL_GREATER, 0.5); }, kNothing},
        {"clip plane",
         [] {
             glEnable(GL_CLIP_PLANE3), glClipPlane(GL_CLIP_PLANE3, std::array{1.0, 0.0, 0.0, 0.0}.data());
         },
         kNothing},
    };
    for (const auto& [what, set_up, color] : cases) {
        SCOPED_TRACE(what);
        glPushAttrib(GL_ALL_ATTRIB_BITS);
        glColor4fv(kColor.data());
        set_up();
        expect_color(color);
        glPopAttrib();
    }
}

TEST_F(FixedStages, UniformsKeepTheirValuesInEveryVariant) {
    const GLuint program =
        use_shader(GL_VERTEX_SHADER,
                   "uniform vec4 color; void main() { gl_Position = ftransform(); gl_FrontColor = color; }");
    glUniform4fv(glGetUniformLocation(program, "color"), 1, kColor.data());
    expect_color(kColor);
    enable_texture(GL_RGBA, GL_MODULATE);
    expect_color({0.1, 0.1, 0.6, 0.4});
    glUniform4f(glGetUniformLocation(program, "color"), 2, 0, 0, 1);
    expect_color({0.2, 0, 0, 0.8});
    glDisable(GL_TEXTURE_2D);
    expect_color({1, 0, 0, 1});
}

TEST_F(FixedStages, AFragmentShaderGetsGeneratedCoordinates) {
    use_shader(GL_FRAGMENT_SHADER,
               "varying vec4 unwritten; void main() { gl_FragColor = gl_TexCoord[1] + 0.0 * unwritten; }");
    glActiveTexture(GL_TEXTURE1);
    glMultiTexCoord4fv(GL_TEXTURE1, kColor.data());
    glEnable(GL_TEXTURE_GEN_T);
    glTexGenfv(GL_T, GL_EYE_PLANE, Vec4{0, 0, 0, 0.75}.data());
    expect_color({0.5, 0.75, 1, 0.5});
}

} // namespace
