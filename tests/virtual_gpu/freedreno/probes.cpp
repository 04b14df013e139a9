// Half registers, spills, and each format and state.

#include "../probes.h"

namespace {

constexpr uint32_t kGreen = 0xff00ff00;

constexpr char kVertex[] = R"(
    layout(location = 0) in highp vec4 extra;
    out mediump vec4 ramp;
    flat out highp vec4 fetched;
    flat out mediump float fixed_half;
    void main() {
        gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, 0, 1);
        ramp = vec4(gl_Position.xy, 2, 3);
        fetched = extra;
        fixed_half = extra.w;
    })";

// The uniforms keep the compiler from folding a probe. Its `passes` colours the pixel.
constexpr char kFragmentStart[] = R"(
    uniform mediump vec4 m;  // 0.25, 2, -1.5, 9
    uniform highp vec4 h;    // the same
    uniform highp ivec4 n;   // 1, 2, -7, 100000
    in mediump vec4 ramp;
    flat in highp vec4 fetched;
    flat in mediump float fixed_half;
    out mediump vec4 color;
    #define NEAR(a, b) (abs(float(a) - float(b)) <= 0.02 * abs(float(b)) + 0.01)
)";
constexpr char kFragmentEnd[] = "void main() { color = passes() ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1); }";

GLuint program;

void attach(GLenum stage, const char* start, const char* text = "", const char* end = "") {
    const char* version = eglQueryAPI() == EGL_OPENGL_API
                              ? "#version 430\n"
                              : "#version 310 es\nprecision mediump float; precision highp int;\n";
    attach_shader(program, stage, {version, start, text, end});
}

void link() {
    glLinkProgram(program);
    glUseProgram(program);
    glUniform4f(glGetUniformLocation(program, "m"), 0.25f, 2, -1.5f, 9);
    glUniform4f(glGetUniformLocation(program, "h"), 0.25f, 2, -1.5f, 9);
    glUniform4i(glGetUniformLocation(program, "n"), 1, 2, -7, 100000);
}

void use_shaders(const char* fragment, const char* vertex = kVertex) {
    program = glCreateProgram();
    attach(GL_VERTEX_SHADER, vertex);
    attach(GL_FRAGMENT_SHADER, kFragmentStart, fragment, kFragmentEnd);
    link();
}

bool is_green(int x = 3, int y = 5) {
    return has_pixel(x, y, kGreen);
}

bool draws_green() {
    glClear(GL_COLOR_BUFFER_BIT);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    return is_green();
}

bool shader_passes(const char* fragment, const char* vertex = kVertex) {
    use_shaders(fragment, vertex);
    return draws_green();
}

GLuint make_texture(GLenum format, GLsizei levels = 1) {
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexStorage2D(GL_TEXTURE_2D, levels, format, kSize, kSize);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST_MIPMAP_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    return texture;
}

void draw_into(GLuint texture, GLint level = 0) {
    GLuint framebuffer = 0;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, level);
}

void make_buffer(GLenum target, const void* bytes, GLsizeiptr size) {
    GLuint buffer = 0;
    glGenBuffers(1, &buffer);
    glBindBuffer(target, buffer);
    glBufferData(target, size, bytes, GL_STATIC_DRAW);
    if (target != GL_ARRAY_BUFFER)
        glBindBufferBase(target, 0, buffer);
}

bool half_arithmetic() {
    return shader_passes(R"(bool passes() {
        vec4 v = m * ramp.z * 0.5;
        vec4 w = v.x < v.y ? v * v.w + v.z : m;
        return NEAR(inversesqrt(v.x), 2) && NEAR(log2(v.y), 1) && NEAR(exp2(v.y), 4) && NEAR(sqrt(v.w), 3) &&
               NEAR(1.0 / v.z, -0.6667) && NEAR(floor(v.z), -2) && NEAR(ceil(v.z), -1) && NEAR(trunc(v.z), -1) &&
               NEAR(roundEven(v.z), -2) && NEAR(sign(v.z), -1) && NEAR(min(v.x, m.z), -1.5) &&
               NEAR(max(m.w, v.y), 9) && NEAR(w.x, 0.75) && NEAR(m.x * v.y + m.w, 9.5) && NEAR(sin(v.y), 0.909) &&
               NEAR(clamp(-v.z * v.y, 0.0, 1.0), 1) && NEAR(2.0 - abs(v.z), 0.5) && v.w * 4.0 >= m.y &&
               NEAR(fixed_half * v.y, 2) && NEAR(fract(v.z), 0.5) && NEAR(pow(v.y, v.y), 4) && 0.5 > v.x;
    })");
}

bool conversions() {
    return shader_passes(R"(bool passes() {
        mediump vec4 v = m * ramp.z;
        mediump int small = int(v.z);
        mediump uint count = uint(v.w);
        highp int wide = int(v.w) * n.w;
        highp uint pair = packHalf2x16(h.xy * fetched.w);
        highp float exact = h.w * fetched.w;
        mediump float back = float(n.z * int(exact)) * v.x + float(uint(n.y) * uint(exact)) * v.x;
        return small == -3 && count == 18u && wide == 1800000 && pair == 0x40003400u &&
               unpackHalf2x16(pair + uint(n.x - 1)).y == 2.0 && NEAR(back, -22.5) &&
               NEAR(float(small) * v.x, -1.5) && NEAR(float(count) * v.x, 9) && NEAR(float(v.x < v.y) * v.w, 18);
    })");
}

bool integers() {
    return shader_passes(R"(bool passes() {
        ivec4 v = n * int(fetched.w);
        uint high, low;
        umulExtended(uint(v.w), uint(v.w), high, low);
        return bitCount(v.z) == 30 && findMSB(uint(v.w)) == 16 && findLSB(v.w) == 5 && high == 2u &&
               bitfieldReverse(uint(v.y)) == 0x40000000u && v.w / v.y == 50000 && v.w % 7 == 5 && abs(v.z) == 7 &&
               min(uint(v.z), 5u) == 5u && max(uint(v.z), uint(v.x)) > 5u && min(v.z, v.x) == -7 &&
               max(v.z, v.y) == 2 && (v.z >> 1) == -4 && (~v.y ^ v.x) == -4 && -v.w == -100000 && 3 - v.z == 10;
    })");
}

// Each level of the texture has its number in red.
bool lookups() {
    const GLuint texture = make_texture(GL_RGBA8, 3);
    for (GLint level = 0; level < 3; ++level) {
        draw_into(texture, level);
        const GLfloat color[] = {static_cast<GLfloat>(level) / 2, 1, 0, 1};
        glClearBufferfv(GL_COLOR, 0, color);
    }
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    const char* vertex = R"(
        uniform mediump sampler2D map;
        out mediump vec4 ramp;
        flat out highp vec4 fetched;
        flat out mediump float fixed_half;
        void main() {
            gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, 0, 1);
            ramp = gl_Position * 0.01;
            fetched = textureGrad(map, ramp.xy, vec2(0.125, 0), vec2(0));
            fixed_half = 1.0;
        })";
    return shader_passes(R"(uniform mediump sampler2D map;
        bool passes() {
            vec4 sum = texture(map, ramp.xy * m.x) * m.y + textureLod(map, ramp.xy, m.y) * m.x;
            return NEAR(sum.x, 0.25) && NEAR(sum.y, 2.25) && NEAR(fetched.x, 0.5) && NEAR(sqrt(textureLod(map, ramp.yx, 0.0).y), 1) &&
                   NEAR(texture(map, gl_FragCoord.xy / 16.0, m.y).x, 1) && NEAR(texelFetch(map, n.xy, n.x).x, 0.5) && textureGather(map, h.xx, 1).w + textureGather(map, h.xx, 2).x + textureGather(map, h.xx, 3).y == 2.0;
        })",
                         vertex);
}

// More values are alive than there are registers.
bool spills() {
    static char text[8192] = "bool passes() { ivec4 sum = n, expected = n, added = ivec4(0);";
    const char* parts[] = {"ivec4 v%1$d = n * %1$d + int(fetched.w);", "v%d += sum.yzwx;", "sum ^= v%d;"};
    const auto append = [](const char* format, int value = 0) {
        snprintf(text + strlen(text), sizeof(text) - strlen(text), format, value);
    };
    for (int part = 0; part < 3; ++part) {
        if (part == 1)
            append("for (int turn = 0; turn < n.y; ++turn) {");
        for (int index = 10; index < 62; ++index)
            append(parts[part], index);
    }
    append(R"(}
        for (int turn = 0; turn < n.y; ++turn) {
            added += expected.yzwx;
            for (int i = 10 * n.x; i < 62; ++i)
                expected ^= n * i + 1 + added;
        }
        return sum == expected;
    })");
    return shader_passes(text);
}

bool workgroup_memory() {
    const int32_t start[] = {0, 0, 0, -1, 0, 0, 0, 0};
    make_buffer(GL_SHADER_STORAGE_BUFFER, start, sizeof(start));
    program = glCreateProgram();
    attach(GL_COMPUTE_SHADER, R"(
        layout(local_size_x = 128) in;
        layout(std430, binding = 0) buffer Results { int results[]; };
        shared int words[3];
        shared int most, swapped;
        void main() {
            int own = int(gl_LocalInvocationIndex);
            if (own < 3)
                words[own] = own == 0 ? -1 : 0;
            most = swapped = 0;
            memoryBarrierShared();
            barrier();
            atomicAnd(words[0], ~(1 << own % 4));
            atomicOr(words[1], 1 << own % 5);
            atomicXor(words[2], own + 1);
            atomicMax(most, own);
            atomicCompSwap(swapped, 0, 1000);
            atomicAnd(results[3], ~(1 << own % 4));
            atomicOr(results[4], 1 << own % 5);
            atomicXor(results[5], own + 1);
            memoryBarrierShared();
            barrier();
            if (own < 3)
                results[own] = words[own];
            results[6] = results.length();
            results[7] = most + swapped;
        })");
    link();
    glDispatchCompute(1, 1, 1);
    glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    const int32_t expected[] = {-16, 31, 128, -16, 31, 128, 8, 1127};
    const void* results = glMapBufferRange(GL_SHADER_STORAGE_BUFFER, 0, sizeof(expected), GL_MAP_READ_BIT);
    return results && memcmp(results, expected, sizeof(expected)) == 0;
}

// Every byte is 0x30, and `first` is what a component then holds.
bool vertex_formats() {
    const struct {
        GLenum type;
        GLboolean is_normalized;
        float first;
    } kTypes[] = {{GL_BYTE, 0, 0x30},
                  {GL_BYTE, 1, 0.378f},
                  {GL_UNSIGNED_BYTE, 0, 0x30},
                  {GL_UNSIGNED_BYTE, 1, 0.188f},
                  {GL_SHORT, 0, 0x3030},
                  {GL_SHORT, 1, 0.376f},
                  {GL_UNSIGNED_SHORT, 0, 0x3030},
                  {GL_UNSIGNED_SHORT, 1, 0.188f},
                  {GL_INT, 0, 8.08e8f},
                  {GL_INT, 1, 0.376f},
                  {GL_UNSIGNED_INT, 0, 8.08e8f},
                  {GL_UNSIGNED_INT, 1, 0.188f},
                  {GL_HALF_FLOAT, 0, 0.131f},
                  {GL_FIXED, 0, 12336.2f},
                  {GL_FLOAT, 0, 0}};
    uint8_t bytes[64];
    memset(bytes, 0x30, sizeof(bytes));
    make_buffer(GL_ARRAY_BUFFER, bytes, sizeof(bytes));
    glEnableVertexAttribArray(0);
    use_shaders("bool passes() { return NEAR(fetched[n.x], h.x) && NEAR(fetched.w, h.w); }");
    for (const auto& [type, is_normalized, first] : kTypes) {
        for (GLint size = 1; size <= 4; ++size) {
            glVertexAttribPointer(0, size, type, is_normalized, 16, nullptr);
            glUniform4i(glGetUniformLocation(program, "n"), size - 1, 0, 0, 0);
            glUniform4f(glGetUniformLocation(program, "h"), first, 0, 0, size == 4 ? first : 1);
            if (!draws_green())
                return false;
        }
    }
    return true;
}

// Each is cleared to a value, and then fetched.
bool integer_formats() {
    const GLenum formats[2][10] = {
        {GL_R8I, GL_RG8I, GL_RGBA8I, GL_R16I, GL_RG16I, GL_RGBA16I, GL_R32I, GL_RG32I, GL_RGBA32I, GL_R8I},
        {GL_R8UI, GL_RG8UI, GL_RGBA8UI, GL_R16UI, GL_RG16UI, GL_RGBA16UI, GL_R32UI, GL_RG32UI, GL_RGBA32UI,
         GL_RGB10_A2UI}};
    for (int is_unsigned = 0; is_unsigned < 2; ++is_unsigned) {
        use_shaders(
            is_unsigned
                ? "uniform highp usampler2D map; bool passes() { return texture(map, h.xx).x == 99u; }"
                : "uniform highp isampler2D map; bool passes() { return texture(map, h.xx).x == -9; }");
        for (GLenum format : formats[is_unsigned]) {
            draw_into(make_texture(format));
            const GLuint positive[] = {99, 0, 0, 0};
            const GLint negative[] = {-9, 0, 0, 0};
            is_unsigned ? glClearBufferuiv(GL_COLOR, 0, positive) : glClearBufferiv(GL_COLOR, 0, negative);
            glBindFramebuffer(GL_FRAMEBUFFER, 0);
            if (!draws_green())
                return false;
        }
    }
    return true;
}

// A block of zeros but for its base, of which the multiplier lets an eighth of the modifier through.
bool signed_blocks() {
    const GLenum formats[] = {GL_COMPRESSED_SIGNED_R11_EAC, GL_COMPRESSED_SIGNED_RG11_EAC};
    const int8_t blocks[16] = {-64, 0, 0, 0, 0, 0, 0, 0, -64};
    use_shaders(
        "uniform highp sampler2D map; bool passes() { return NEAR(texture(map, h.xx * 0.1).x, -0.503); }");
    for (GLsizei index = 0; index < 2; ++index) {
        make_texture(formats[index]);
        glCompressedTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 4, 4, formats[index], 8 * (index + 1), blocks);
        if (!draws_green())
            return false;
    }
    return true;
}

// OpenGL ES has no such index.
bool indexed_buffers() {
    const int32_t word = 42;
    make_buffer(GL_SHADER_STORAGE_BUFFER, &word, sizeof(word));
    GLuint vertex_array = 0;
    glGenVertexArrays(1, &vertex_array);
    glBindVertexArray(vertex_array);
    return shader_passes(R"(layout(binding = 0) restrict readonly buffer Words { int word; } blocks[2];
        bool passes() { return blocks[n.x - 1].word == 42; })");
}

// Source times each factor, plus the target times zero, for a source of 1 on a target of 0.
bool blend_factors() {
    const struct {
        GLenum factor;
        bool is_one;
    } kFactors[] = {{GL_ZERO, false},
                    {GL_ONE, true},
                    {GL_SRC_COLOR, true},
                    {GL_ONE_MINUS_SRC_COLOR, false},
                    {GL_SRC_ALPHA, true},
                    {GL_ONE_MINUS_SRC_ALPHA, false},
                    {GL_DST_COLOR, false},
                    {GL_ONE_MINUS_DST_COLOR, true},
                    {GL_DST_ALPHA, false},
                    {GL_ONE_MINUS_DST_ALPHA, true},
                    {GL_CONSTANT_COLOR, false},
                    {GL_ONE_MINUS_CONSTANT_COLOR, true},
                    {GL_CONSTANT_ALPHA, false},
                    {GL_ONE_MINUS_CONSTANT_ALPHA, true},
                    {GL_SRC_ALPHA_SATURATE, true}};
    use_shaders("bool passes() { return true; }");
    glEnable(GL_BLEND);
    const GLenum equations[] = {GL_FUNC_ADD, GL_FUNC_SUBTRACT, GL_FUNC_REVERSE_SUBTRACT};
    for (GLenum equation : equations) {
        for (const auto& [factor, is_one] : kFactors) {
            glBlendEquation(equation);
            glBlendFunc(factor, factor);
            glClear(GL_COLOR_BUFFER_BIT);
            glDrawArrays(GL_TRIANGLES, 0, 3);
            uint32_t color = 1;
            glReadPixels(0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &color);
            if (color != (is_one && equation != GL_FUNC_REVERSE_SUBTRACT ? kGreen : 0))
                return false;
        }
    }
    return true;
}

// The stencil starts as 5 and the reference is 5. A second draw finds what the first has left.
bool stencil_states() {
    const struct {
        GLenum comparison, action;
        GLint left;
    } kSteps[] = {{GL_NEVER, GL_KEEP, 5},       {GL_LESS, GL_ZERO, 0},       {GL_EQUAL, GL_REPLACE, 5},
                  {GL_LEQUAL, GL_INCR, 6},      {GL_GREATER, GL_DECR, 4},    {GL_NOTEQUAL, GL_INVERT, 250},
                  {GL_GEQUAL, GL_INCR_WRAP, 6}, {GL_ALWAYS, GL_DECR_WRAP, 4}};
    use_shaders("bool passes() { return true; }");
    glEnable(GL_STENCIL_TEST);
    glEnable(GL_DEPTH_TEST);
    glClearStencil(5);
    for (const auto& [comparison, action, left] : kSteps) {
        glClear(GL_STENCIL_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
        glDepthFunc(comparison);
        glStencilFuncSeparate(GL_FRONT, comparison, 5, 0xff);
        glStencilFuncSeparate(GL_BACK, comparison, 6, 0x7f);
        glStencilOp(action, action, action);
        glDrawArrays(GL_TRIANGLES, 0, 3);
        glDepthFunc(GL_ALWAYS);
        glStencilFunc(GL_EQUAL, left, 0xff);
        if (!draws_green())
            return false;
    }
    return true;
}

// A depth of 0.5 against a reference of 0.25, with each comparison, wrap and constant channel.
bool sampler_states() {
    const GLenum wraps[] = {GL_REPEAT, GL_MIRRORED_REPEAT, GL_CLAMP_TO_EDGE};
    const GLenum axes[] = {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T, GL_TEXTURE_WRAP_R};
    const GLenum selectors[] = {GL_RED, GL_GREEN, GL_BLUE, GL_ALPHA, GL_ZERO, GL_ONE};
    float depths[kSize * kSize];
    for (float& depth : depths)
        depth = 0.5f;
    make_texture(GL_DEPTH_COMPONENT32F);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, kSize, kSize, GL_DEPTH_COMPONENT, GL_FLOAT, depths);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
    use_shaders(
        "uniform highp sampler2DShadow map; bool passes() { return texture(map, h.yzx) == float(n.x); }");
    for (GLint index = 0; index < 8; ++index) {
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_FUNC, GL_NEVER + index);
        for (GLenum axis : axes)
            glTexParameteri(GL_TEXTURE_2D, axis, static_cast<GLint>(wraps[index % 3]));
        glUniform4i(glGetUniformLocation(program, "n"), index % 2, 0, 0, 0);
        if (!draws_green())
            return false;
    }
    draw_into(make_texture(GL_RGBA8));
    const GLfloat values[] = {0.2f, 0.4f, 0.6f, 0.8f, 0, 1};
    glClearBufferfv(GL_COLOR, 0, values);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    use_shaders(
        "uniform highp sampler2D map; bool passes() { return length(texture(map, h.xx) - h.x) < 0.01; }");
    for (size_t index = 0; index < 6; ++index) {
        for (GLenum channel = GL_TEXTURE_SWIZZLE_R; channel <= GL_TEXTURE_SWIZZLE_A; ++channel)
            glTexParameteri(GL_TEXTURE_2D, channel, static_cast<GLint>(selectors[index]));
        glUniform4f(glGetUniformLocation(program, "h"), values[index], 0, 0, 0);
        if (!draws_green())
            return false;
    }
    return true;
}

// Each sample is shaded at its own place, and full alpha covers them all.
bool samples() {
    const char* vertex = R"(
        noperspective centroid out float inside;
        noperspective sample out float own;
        void main() {
            gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, 0, 1);
            inside = own = 8 * gl_Position.x + 8;
        })";
    GLuint names[3];
    glGenVertexArrays(1, &names[0]);
    glBindVertexArray(names[0]);
    glGenRenderbuffers(1, &names[1]);
    glBindRenderbuffer(GL_RENDERBUFFER, names[1]);
    glRenderbufferStorageMultisample(GL_RENDERBUFFER, 4, GL_RGBA8, kSize, kSize);
    glGenFramebuffers(1, &names[2]);
    glBindFramebuffer(GL_FRAMEBUFFER, names[2]);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, names[1]);
    glEnable(GL_SAMPLE_ALPHA_TO_COVERAGE);
    use_shaders(R"(noperspective centroid in float inside;
        noperspective sample in float own;
        bool passes() { return NEAR(fract(own), gl_SamplePosition.x) && floor(inside) == floor(own); })",
                vertex);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
    glBlitFramebuffer(0, 0, kSize, kSize, 0, 0, kSize, kSize, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    return is_green();
}

// Larger than GMEM, cleared and tested, so that it is drawn in tiles and then loaded into them again.
bool tiles() {
    constexpr int kWidth = 700, kHeight = 400;
    GLuint buffers[2], framebuffer = 0;
    glGenRenderbuffers(2, buffers);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    for (int is_depth = 0; is_depth < 2; ++is_depth) {
        glBindRenderbuffer(GL_RENDERBUFFER, buffers[is_depth]);
        glRenderbufferStorage(GL_RENDERBUFFER, is_depth ? GL_DEPTH_COMPONENT16 : GL_RGBA8, kWidth, kHeight);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, is_depth ? GL_DEPTH_ATTACHMENT : GL_COLOR_ATTACHMENT0,
                                  GL_RENDERBUFFER, buffers[is_depth]);
    }
    glEnable(GL_DEPTH_TEST);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    use_shaders("bool passes() { return gl_FragCoord.x > 600.0 == gl_FragCoord.y > 300.0; }");
    glViewport(kWidth - kSize, kHeight - kSize, kSize, kSize);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    glFinish();
    glClear(GL_DEPTH_BUFFER_BIT);
    glViewport(0, 0, kSize, kSize);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    return is_green() && is_green(kWidth - 1, kHeight - 1);
}

constexpr Probe kProbes[] = {{"half-arithmetic", half_arithmetic},
                             {"conversions", conversions},
                             {"integers", integers},
                             {"lookups", lookups},
                             {"spills", spills},
                             {"workgroup-memory", workgroup_memory},
                             {"vertex-formats", vertex_formats},
                             {"integer-formats", integer_formats},
                             {"blend-factors", blend_factors},
                             {"stencil-states", stencil_states},
                             {"sampler-states", sampler_states},
                             {"tiles", tiles},
                             {"signed-blocks", signed_blocks},
                             {"indexed-buffers", indexed_buffers, true},
                             {"samples", samples, true}};

} // namespace

int main(int, char** arguments) {
    return run_probes(kProbes, arguments[1], kEs31);
}
