#include "compiler/ir/clone.h"
#include "compiler/ir/text.h"

#include <fstream>
#include <gtest/gtest.h>

namespace tepui::ir {
namespace {

std::string every_form() {
    std::ifstream file(SHADER_DIR "/every_form.ir");
    return {std::istreambuf_iterator<char>(file), {}};
}

// The printed shader, or the error.
std::string reprint(const std::string& text) {
    std::string error;
    const auto shader = parse(text, error);
    return shader ? print(*clone(*shader)) : error;
}

TEST(Text, EveryFormRoundTrips) {
    EXPECT_EQ(reprint(every_form()), every_form());
}

TEST(Text, ShorthandsAreFilledIn) {
    EXPECT_EQ(
        reprint("\xef\xbb\xbfshader vertex // comment\r\n"
                "entry @main() { %sum = fadd 1.0, 2; %pick = if true { yield %sum } else { yield 3 } }\r\n"),
        R"(shader vertex

entry @main {
  %0:32 = constant 1.0
  %1:32 = constant 2
  %2:32 = fadd %0, %1
  %3:1 = constant true
  %4:32 = if %3 {
    yield %2
  } else {
    %5:32 = constant 3
    yield %5
  }
  return
}
)");
}

TEST(Text, ErrorsNameTheirPlaceAndCause) {
    const std::pair<const char*, const char*> kCases[] = {
        {"%a = fadd %b, 1", "6:11: %b is not defined"},
        {"%a = fudge 1", "6:6: expected an opcode, found 'fudge'"},
        {"%a = fadd 1", "6:1: fadd: wrong number of sources"},
        {"%a = fadd true, true", "6:1: fadd: the opcode does not take sources of this bit size"},
        {"%a:8 = constant 256", "6:17: expected a number of 8 bits, found '256'"},
        {"%a:32x5 = undef", "6:4: '32x5' is not a size, as 32x4 is"},
        {"%a = undef; %a = undef", "6:13: %a is defined twice"},
        {"if true { %a = undef }; %b = inot %a", "6:11: undef: it is used by inot outside its scope"},
        {"if 1 { }", "6:1: if: the condition is one boolean"},
        {"%a = if true { yield 1 } else { yield }", "6:33: break: it does not have one value for each phi"},
        {"loop %i = 0 { continue true }", "6:15: continue: a value's size differs from its phi's"},
        {"block ^b { continue ^b }", "6:12: continue: its target is not a loop"},
        {"break", "6:1: the target of the break is not around it"},
        {"return; return", "6:9: nothing may follow a jump"},
        {"%d = deref_var @in; %a = inot %d", "6:21: inot: a deref is used as a value"},
        {"%d = deref_var @in; %a:32 = load_deref %d",
         "6:21: load_deref: the value's size differs from the deref's"},
        {"%d = deref_var @in; copy_deref %d, %d", "6:21: copy_deref: the destination is read-only"},
        {"%d = deref_var @map; %a = tex_sample Image: %d, Coord: 0",
         "6:22: tex_sample: the Coord source has the wrong size"},
        {"%d = deref_var @map; %a = tex_fetch Image: %d", "6:22: tex_fetch: the Coord source is missing"},
        {"%a = load_input stream=1", "6:1: load_input: it cannot have this 'stream'"},
        {"demote true", "6:1: demote: this stage does not have the operation"},
        {"call @missing", "6:6: @missing is not defined"},
        {"var @v: f32x2 = 1", "6:5: v: the initialiser does not have one value for each scalar"},
    };
    for (const auto& [statement, error] : kCases) {
        EXPECT_EQ(reprint("shader vertex\nvar shader_in @in: f32x2\nvar uniform @map: "
                          "SampledTexture\n\nentry @main {\n" +
                          std::string(statement) + "\n}"),
                  error);
    }
}

TEST(Text, DeepNestingIsRefused) {
    std::string blocks = "shader vertex; entry @main { ";
    std::string arrays = "shader vertex; var shader_temp @v: ";
    for (int level = 0; level < 100000; ++level) {
        blocks += "block { ";
        arrays += "array<";
    }
    EXPECT_TRUE(reprint(blocks).ends_with("constructs nest deeper than the limit of 1024"));
    EXPECT_TRUE(reprint(arrays).ends_with("types nest deeper than the limit of 1024"));
}

} // namespace
} // namespace tepui::ir
