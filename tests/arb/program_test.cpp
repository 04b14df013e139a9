#include "compiler/arb/program.h"

#include "compiler/ir/interpret.h"
#include "compiler/ir/validate.h"

#include <bit>
#include <gtest/gtest.h>
#include <random>

namespace tepui::arb {
namespace {

constexpr char kVertex[] = "!!ARBvp1.0\n";
constexpr char kFragment[] = "!!ARBfp1.0\n";

std::optional<Program> parse_either(const std::string& text, Diagnostic& error, const Limits& limits = {}) {
    return parse(text, text.find("ARBfp") != text.npos ? ir::Stage::Fragment : ir::Stage::Vertex, limits,
                 error);
}

TEST(ArbProgram, InstructionsFollowTheirEquations) {
    const struct {
        const char* header;
        const char* code;
        std::array<float, 4> expected;
    } cases[] = {
        {kVertex, "MOV r.yw, -a.wzyx", {0, -3, 0, -1}},
        {kVertex, "MOV r, {5, -.5e1}", {5, -5, 0, 1}},
        {kVertex, "SWZ r, a, -1, 0, -z, y", {-1, 0, -3, 2}},
        {kVertex, "MAD r, a, a.y, 1", {3, 5, 7, 9}},
        {kVertex, "DPH r, a, a", {18, 18, 18, 18}},
        {kVertex, "DST r, a, a", {1, 4, 3, 4}},
        {kVertex, "XPD r.xyz, a, {0, 0, 1}", {2, -1, 0, 0}},
        {kVertex, "EXP r, 1.5.x", {2, 0.5, 2.828427, 1}},
        {kVertex, "LOG r, -a.z", {1, 1.5, 1.584963, 1}},
        {kVertex, "LIT r, a", {1, 1, 16, 1}},
        {kVertex, "LIT r, {1, -1, 0, 0}", {1, 1, 1, 1}},
        {kVertex, "RSQ r, -a.w", {0.5, 0.5, 0.5, 0.5}},
        {kVertex, "SGE r, a, 2", {0, 1, 1, 1}},
        {kFragment, "SUB_SAT r.rgb, a, 1.5", {0, 0.5, 1, 0}},
        {kFragment, "CMP r, {-1, 0, 1, -1}, a, 7", {1, 7, 7, 4}},
        {kFragment, "LRP r, 0.25, a, 0", {0.25, 0.5, 0.75, 1}},
        {kFragment, "POW r, a.g, a.b", {8, 8, 8, 8}},
    };
    for (const auto& [header, code, expected] : cases) {
        SCOPED_TRACE(code);
        const std::string result = header == kVertex ? "position" : "color";
        Diagnostic error;
        const auto program = parse_either(std::string(header) + "TEMP r; PARAM a = {1, 2, 3, 4};" + code +
                                              "; MOV result." + result + ", r; END",
                                          error);
        ASSERT_TRUE(program) << error.message;
        ir::InterpreterHost host;
        ir::Invocation invocation;
        ASSERT_TRUE(ir::interpret(*translate(*program), host, {&invocation, 1}, error.message));
        const ir::Builtin output = header == kVertex ? ir::Builtin::Position : ir::Builtin::FragColor;
        for (unsigned index = 0; index < expected.size(); ++index)
            EXPECT_NEAR(std::bit_cast<float>(invocation.outputs[0].at(output, index)), expected[index], 1e-5);
    }
}

// A `^` marks where the fault lies.
TEST(ArbProgram, FaultsAreNamedAndPlaced) {
    const std::pair<std::string, const char*> cases[] = {
        {"^ !!ARBvp1.0 END", "must start with"},
        {"!!ARBvp1.0\r\nTEMP a;\r\n TEMP ^a; END", "3(7): error: 'a' is already declared"},
        {"!!ARBvp1.0 TEMP a;^", "the text ends"},
        {"!!ARBvp1.0 TEMP ^MOV; END", "reserved"},
        {"!!ARBvp1.0 TEMP a, b, ^c; END", "limit of 2 temporaries"},
        {"!!ARBvp1.0 PARAM a[] = {1, ^program.env[0..7]}; END", "limit of 8 parameters"},
        {"!!ARBvp1.0 PARAM a = program.env[^99999999999]; END", "below 256"},
        {"!!ARBvp1.0 PARAM a[^3] = {1, 2}; END", "there are 2 values"},
        {"!!ARBvp1.0 PARAM a = state.matrix.mvp^; END", "one row"},
        {"!!ARBvp1.0 TEMP a; MOV a.^yx, a; END", "in order"},
        {"!!ARBvp1.0 TEMP a; MOV a, ^result.color; END", "cannot be read"},
        {"!!ARBvp1.0 TEMP a; RCP a, a^; END", "scalar"},
        {"!!ARBvp1.0 TEMP a; ADD a, vertex.normal, ^vertex.attrib[2]; END", "aliases"},
        {"!!ARBfp1.0 OPTION ARB_fog_exp; OPTION ^ARB_fog_linear; END", "contradicts"},
        {"!!ARBfp1.0 TEMP a; MOV a, a.^rgzw; END", "among rgba"},
        {"!!ARBfp1.0 TEMP a; TEX a, a, texture, 2D; TEX a, a, texture[0], ^3D; END", "two targets"},
    };
    for (auto [text, message] : cases) {
        SCOPED_TRACE(text);
        const size_t position = text.find('^');
        Diagnostic error;
        EXPECT_FALSE(parse_either(text.erase(position, 1), error, {.temporaries = 2, .parameters = 8}));
        EXPECT_EQ(error.position, position);
        EXPECT_NE(error.message.find(message), std::string::npos) << error.message;
    }
}

const std::string kSamples[] = {
    "\xef\xbb\xbf!!ARBvp1.0 OPTION ARB_position_invariant ; # note\r\n ADDRESS i ; TEMP t , u ; ALIAS v = t "
    "; "
    "PARAM m [ ] = { state.matrix.texture[1].invtrans.row[1..2] , program.local[0..3] , 1e99 } ; "
    "ATTRIB n = vertex.normal ; OUTPUT c = result.color.back.secondary ; ARL i .x , vertex.attrib[1] .w ; "
    "DP3 v .xy , n , m [ i .x - 1 ] ; LIT c , - t .xyzz ; MUL result.texcoord[3] , "
    "state.lightprod[1].back.diffuse , "
    "vertex.texcoord[2] ; MOV result.fogcoord , vertex.fogcoord ; EXP result.pointsize , u .x ; END anything",
    "!!ARBfp1.0 OPTION ARB_fog_exp2 ; OPTION ARB_draw_buffers ; OPTION ARB_fragment_program_shadow ; TEMP t "
    ", u ; "
    "TXP t , fragment.texcoord[1] , texture [ 12 ] , SHADOW2D ; TXB_SAT u .rg , t , texture , CUBE ; KIL - u "
    "; "
    "SWZ result.color[1] , fragment.position , 0 , - 1 , r , a ; SCS result.depth , state.depth.range .x ; "
    "END",
};

TEST(ArbProgram, DependentReadsAreCounted) {
    Diagnostic error;
    const TextureUse use = count_texture_use(parse_either(kSamples[1], error).value());
    EXPECT_EQ(use.instructions, 3u);
    EXPECT_EQ(use.indirections, 3u);
}

TEST(ArbProgram, AnyMutationIsRefusedOrGivesValidIr) {
    std::mt19937 random(1);
    for (const std::string& sample : kSamples) {
        std::vector<std::string> words(1);
        for (const char c : sample)
            c == ' ' ? void(words.emplace_back()) : words.back().push_back(c);
        for (unsigned round = 0; round < 3000; ++round) {
            std::vector<std::string> changed = words;
            for (unsigned edit = 0; edit < round % 3; ++edit)
                changed[random() % words.size()] =
                    words[random() % words.size()].substr(0, 1 + random() % 40);
            std::string text;
            for (const std::string& word : changed)
                text += word + " ";
            Diagnostic error;
            const auto program = parse_either(text, error);
            ASSERT_TRUE(program || (round % 3 && error.position <= text.size())) << error.message;
            ASSERT_EQ(program ? ir::validate(*translate(*program)) : "", "") << text;
        }
    }
}

} // namespace
} // namespace tepui::arb
