// tepui-compile, as a user runs it.
#include <filesystem>
#include <fstream>
#include <gtest/gtest.h>
#include <sys/wait.h>

namespace {

// A compute shader that only returns.
// clang-format off
constexpr uint32_t kSpirv[] = {
    0x07230203, 0x00010000, 0, 5, 0,                // the header
    0x00020011, 1,                                  // OpCapability Shader
    0x0003000e, 0, 1,                               // OpMemoryModel Logical GLSL450
    0x0005000f, 5, 1, 0x6e69616d, 0,                // OpEntryPoint GLCompute %1 "main"
    0x00060010, 1, 17, 7, 1, 1,                     // OpExecutionMode %1 LocalSize 7 1 1
    0x00020013, 2, 0x00030021, 3, 2,                // OpTypeVoid, OpTypeFunction
    0x00050036, 2, 1, 0, 3, 0x000200f8, 4,          // OpFunction, OpLabel
    0x000100fd, 0x00010038,                         // OpReturn, OpFunctionEnd
};
// clang-format on

class CompileTool : public testing::Test {
protected:
    void SetUp() override {
        ASSERT_TRUE(mkdtemp(folder_.data()));
        const std::string_view spirv(reinterpret_cast<const char*>(kSpirv), sizeof(kSpirv));
        write("a.vert", "attribute vec4 p; varying vec2 uv; void main() { uv = p.xy; gl_Position = p; }");
        write("a.frag",
              "varying vec2 uv; uniform sampler2D map; void main() { gl_FragColor = texture2D(map, uv); }");
        write("DOS.FRAG.GLSL",
              "\xef\xbb\xbf#version 100\r\nvoid main() {\r\n  gl_FragColor = vec4(0.5);\r\n}\r\n");
        write("wrong.frag", "void main() {\n  missing = 1;\n}\n");
        write("wide.vert",
              "attribute mat4 a, b; attribute vec4 p; void main() { gl_Position = a * (b * p); }");
        write("crowded.frag", "uniform mat4 m[6]; uniform int n; void main() { mat4 a[5];"
                              "for (int i = 0; i < 5; ++i) a[i] = m[i];"
                              "for (int j = 0; j < n; ++j) for (int i = 0; i < 5; ++i) a[i] *= m[5];"
                              "gl_FragColor = (a[0] + a[1] + a[2] + a[3] + a[4]) * gl_FragCoord; }");
        write("nameless", "void main() {}");
        write("sum.txt", "// IR\nshader vertex\nentry @main { %a = fadd 1.0, 2.0; store_output %a }");
        write("wrong.ir", "shader vertex\nentry @main { %a = fadd 1.0 }");
        write("geometry.ir", "shader geometry; entry @main { emit_vertex }");
        write("a.spv", spirv);
        write("short.spv", spirv.substr(0, spirv.size() - 12));
    }

    void TearDown() override { std::filesystem::remove_all(folder_); }

    void write(const char* name, std::string_view contents) const {
        std::ofstream(folder_ + "/" + name) << contents;
    }

    // The exit status, and standard output with standard error.
    std::pair<int, std::string> run(const std::string& arguments) const {
        FILE* pipe = popen(("cd '" + folder_ + "' && '" TEPUI_COMPILE "' 2>&1 " + arguments).c_str(), "r");
        std::string output;
        for (int character; (character = std::fgetc(pipe)) != EOF;)
            output += static_cast<char>(character);
        const int status = pclose(pipe);
        return {WEXITSTATUS(status), output};
    }

    std::string folder_ = testing::TempDir() + "tepui-compile-XXXXXX";
};

TEST_F(CompileTool, PrintsEachFormOrSaysWhyNot) {
    const struct {
        const char* arguments;
        int status;
        const char* output;
    } kCases[] = {
        {"--help", 0, "Usage: tepui-compile"},
        {"--emit parsed a.vert", 0, "var shader_in @p: f32x4"},
        {"--emit prepared sum.txt", 0, "fadd"},
        {"sum.txt", 0, "constant 3.0"},
        {"--emit lowered a.vert a.frag", 0, "resource=Texture"},
        {"--emit simd --lanes 16 a.frag", 0, "lanes 16"},
        {"--emit code a.spv", 0, " 0xc3"},
        {"--target vc4 a.vert a.frag", 0, "; coordinate shader\n; "},
        {"--target vc4 wide.vert", 1, "9 vertex attributes, and VideoCore IV's limit is 8"},
        {"--target vc4 a.vert crowded.frag", 1, "needs more than the QPU's 67 registers"},
        {"--target abacus a.vert", 2, "'abacus' is not a GPU"},
        {"a.spv", 0, "shader compute workgroup_x=7"},
        {"DOS.FRAG.GLSL", 0, "constant 0.5"},
        {"--stage fragment - < nameless", 0, "shader fragment"},
        {"-o out wrong.frag; cat out 2>&1", 1, "out: No such file"},
        {"-e lowered -o out a.frag && '" TEPUI_COMPILE "' -e simd out", 0, "lanes 8"},
        {"wrong.frag", 1, "wrong.frag:2(3): error:"},
        {"wrong.ir", 1, "wrong.ir:2:15: error: fadd: wrong number of sources"},
        {"short.spv", 1, "short.spv: error: word "},
        {"--entry other a.spv", 1, "other"},
        {"-e code geometry.ir", 1, "only vertex, fragment and compute"},
        {"nameless", 1, "give --stage"},
        {"absent.vert", 1, "absent.vert: error: No such file"},
        {".", 1, ".: error: Is a directory"},
        {"-s vertex /dev/zero", 1, "limit of 64 MiB"},
        {"sum.txt > /dev/full", 1, "standard output: error: No space"},
        {"", 2, "no file is given"},
        {"--emit art sum.txt", 2, "'art' is not a form"},
        {"--lanes 4 sum.txt", 2, "8 or 16"},
        {"--unknown", 2, "--help"},
    };
    for (const auto& expected : kCases) {
        const auto [status, output] = run(expected.arguments);
        EXPECT_EQ(status, expected.status) << expected.arguments << "\n" << output;
        EXPECT_NE(output.find(expected.output), output.npos) << expected.arguments << "\n" << output;
    }
}

} // namespace
