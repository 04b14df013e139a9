#include "compiler/ir/interpret.h"
#include "compiler/ir/text.h"

#include <gtest/gtest.h>

namespace tepui::ir {
namespace {

// The error, or an empty string.
std::string run(const std::string& text, std::span<Invocation> invocations, InterpreterHost&& host = {}) {
    std::string error;
    host.step_limit = 1000;
    if (const auto shader = parse(text, error))
        interpret(*shader, host, invocations, error);
    return error;
}

float as_float(uint64_t bits) {
    return static_cast<float>(bits_to_float(bits, 32));
}

TEST(Interpreter, SwapsPhisAtOnceAndGivesEachInvocationItsOwnTrips) {
    std::vector<Invocation> invocations(3);
    for (uint32_t index = 0; index < invocations.size(); ++index)
        invocations[index].inputs.at(Builtin::VertexIndex) = index + 5;
    EXPECT_EQ(run(R"(shader vertex
        var system_value @count: u32 builtin=VertexIndex
        var shader_out @out: array<u32, 2> location=3
        entry @main {
          %from = deref_var @count; %count = load_deref %from
          %fibonacci = loop %left = %count, %a = 0, %b = 1 {
            %done = ieq %left, 0
            if %done { break %a }
            %sum = iadd %a, %b; %fewer = isub %left, 1
            continue %fewer, %b, %sum
          }
          %out = deref_var @out; %second = deref_array %out, 1
          store_deref %second, %fibonacci
        })",
                  invocations),
              "");
    EXPECT_EQ(invocations[0].outputs[0].at(4), 5u);
    EXPECT_EQ(invocations[1].outputs[0].at(4), 8u);
    EXPECT_EQ(invocations[2].outputs[0].at(4), 13u);
}

TEST(Interpreter, GivesTheHostTheImageAndTheQuadsDerivatives) {
    struct Host : InterpreterHost {
        Bits access_image(const ImageAccess& access) override {
            const auto source = [&](ImageSource which) {
                return access.sources[static_cast<size_t>(which)][0];
            };
            return {access.image.binding + access.image.element, source(ImageSource::Ddx),
                    source(ImageSource::Ddy)};
        }
    };
    std::vector<Invocation> quad(4);
    for (uint32_t index = 0; index < quad.size(); ++index)
        quad[index].inputs.at(0) = float_to_bits(index * index, 32);
    EXPECT_EQ(run(R"(shader fragment
        var uniform @maps: array<SampledTexture<dim=D1>, 4> binding=10
        entry @main {
          %x = load_input; %is_first = feq %x, 0.0
          demote %is_first
          %maps = deref_var @maps; %map = deref_array %maps, 2
          %texel = tex_sample Image: %map, Coord: %x dim=D1
          store_output %texel
        })",
                  quad, Host()),
              "");
    EXPECT_TRUE(quad[0].is_helper);
    EXPECT_FALSE(quad[3].is_helper);
    EXPECT_EQ(quad[3].outputs[0].at(0, 0), 12u);
    EXPECT_EQ(as_float(quad[3].outputs[0].at(0, 1)), 1);
    EXPECT_EQ(as_float(quad[3].outputs[0].at(0, 2)), 4);
}

TEST(Interpreter, StopsAtItsLimits) {
    const std::pair<const char*, const char*> kCases[] = {
        {"entry @main { loop { } }", "the shader ran past the limit of 1000 steps"},
        {"entry @main { call @main }", "function main is recursive"},
        {"function @other; entry @main { call @other }", "function other is not defined"},
        {"function @other", "the shader has no entry function"},
        {"entry @main { var @big: array<f32, 1000000000>; %big = deref_var @big }",
         "the variables take more than the interpreter's limit of 256 MiB"},
    };
    std::vector<Invocation> one(1);
    for (const auto& [text, error] : kCases)
        EXPECT_EQ(run(std::string("shader vertex; ") + text, one), error);
}

} // namespace
} // namespace tepui::ir
