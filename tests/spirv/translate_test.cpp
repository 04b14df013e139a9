#include "compiler/ir/interpret.h"
#include "compiler/ir/text.h"
#include "compiler/ir/validate.h"
#include "compiler/pipeline.h"
#include "compiler/spirv/translate.h"
#include "spirv/module.h"
#include "util/log.h"

#include <algorithm>
#include <cstring>
#include <gtest/gtest.h>
#include <random>
#include <spirv/unified1/spirv.hpp>
#include <sstream>

namespace tepui::test {
namespace {

using Words = std::vector<uint32_t>;

const Module kModules[] = {
#include "assembly_cases.inc"
#include "glsl_cases.inc"
};

Words parse_words(const std::string& text) {
    Words words;
    std::istringstream stream(text);
    for (std::string word; stream >> word;)
        words.push_back(std::stoll(word, nullptr, 0));
    return words;
}

Words words_of(const Module& module) {
    Words words(module.binary.size() / sizeof(uint32_t));
    std::memcpy(words.data(), module.binary.data(), module.binary.size());
    return words;
}

std::unique_ptr<ir::Shader> translate(const Words& words, const Module& like, std::string& error) {
    const Words pairs = parse_words(like.note("constants"));
    std::vector<spirv::Specialization> constants;
    for (size_t index = 0; index < pairs.size(); index += 2)
        constants.push_back({pairs[index], pairs[index + 1]});
    const std::string entry = like.note("entry");
    spirv::OpenGlInterface opengl;
    const spirv::Options options = {.entry_point = entry,
                                    .specializations = constants,
                                    .opengl = like.name.starts_with("opengl_") ? &opengl : nullptr};
    return spirv::translate({reinterpret_cast<const uint8_t*>(words.data()), words.size() * sizeof(uint32_t)},
                            options, error);
}

struct OneBuffer : ir::InterpreterHost {
    std::span<uint8_t> buffer(ir::Mode, const ir::ResourceName&) override {
        return {reinterpret_cast<uint8_t*>(words.data()), words.size() * sizeof(uint32_t)};
    }
    // The buffer is at address 0.
    std::span<uint8_t> memory_at(uint64_t address) override {
        const std::span<uint8_t> bytes = buffer({}, {});
        return bytes.subspan(std::min(address, bytes.size()));
    }

    Words words;
};

void expect_output(const ir::Shader& shader, const Module& module) {
    constexpr size_t kBufferWords = 64;
    OneBuffer host;
    host.words = parse_words(module.note("input"));
    host.words.resize(kBufferWords);
    std::vector<ir::Invocation> invocations = ir::make_workgroup(shader, {0, 0, 0}, {1, 1, 1});
    std::string error;
    ASSERT_TRUE(ir::interpret(shader, host, invocations, error)) << error;
    const Words expected = parse_words(module.note("output"));
    host.words.resize(expected.size());
    EXPECT_EQ(host.words, expected);
}

std::string describe_interface(const ir::Shader& shader) {
    std::vector<std::string> parts;
    for (const auto& variable : shader.variables) {
        const char* direction = variable->mode == ir::Mode::shader_in ? "in" : "out";
        if (variable->location >= 0)
            parts.push_back(strprintf("%s %d.%d", direction, variable->location, variable->component));
    }
    std::ranges::sort(parts);
    for (const auto& variable : shader.variables) {
        if (variable->builtin != ir::Builtin::None)
            parts.emplace_back("builtin");
    }
    std::string text;
    for (const std::string& part : parts)
        text += (text.empty() ? "" : " ") + part;
    return text;
}

class Case : public testing::TestWithParam<const Module*> {};

TEST_P(Case, GivesWhatItsNotesSay) {
    const Module& module = *GetParam();
    std::string error;
    const auto shader = translate(words_of(module), module, error);
    if (module.notes.contains("error")) {
        EXPECT_FALSE(shader);
        EXPECT_TRUE(error.starts_with("word ") && error.find(module.note("error")) != std::string::npos)
            << error;
        return;
    }
    ASSERT_TRUE(shader) << error;
    if (module.notes.contains("variables")) {
        EXPECT_EQ(describe_interface(*shader), module.note("variables"));
        return;
    }
    if (module.notes.contains("text")) {
        const std::string text = ir::print(*shader);
        std::istringstream parts(module.note("text"));
        for (std::string part; std::getline(parts >> std::ws, part, '|');)
            EXPECT_NE(text.find(part), std::string::npos) << part << " is not in\n" << text;
        return;
    }
    if (module.notes.contains("lacks")) {
        EXPECT_EQ(ir::print(*shader).find(module.note("lacks")), std::string::npos) << ir::print(*shader);
    }
    expect_output(*shader, module);
    ASSERT_TRUE(compiler::prepare(*shader, error)) << error;
    compiler::lower_for_backend(*shader, {});
    expect_output(*shader, module);
}

std::vector<const Module*> all_modules() {
    std::vector<const Module*> modules;
    for (const Module& module : kModules)
        modules.push_back(&module);
    return modules;
}

INSTANTIATE_TEST_SUITE_P(Spirv, Case, testing::ValuesIn(all_modules()), [](const auto& info) {
    return info.param->name.substr(0, info.param->name.find('.'));
});

TEST(Spirv, ReadsEitherByteOrder) {
    const Module& module = kModules[0];
    Words words = words_of(module);
    for (uint32_t& word : words)
        word = __builtin_bswap32(word);
    std::string error;
    const auto shader = translate(words, module, error);
    ASSERT_TRUE(shader) << error;
    expect_output(*shader, module);
}

TEST(Spirv, EveryTruncationFails) {
    const Module& module = kModules[0];
    for (size_t size = 0; size < module.binary.size(); ++size) {
        std::string error;
        EXPECT_FALSE(spirv::translate(module.bytes().first(size), {}, error)) << size;
        EXPECT_TRUE(error.starts_with("word ")) << error;
    }
}

// A compute shader whose function N calls function N + 1 a number of times.
Words call_chain(uint32_t depth, uint32_t calls) {
    enum : uint32_t { kVoid = 1, kAction, kFirstFunction };
    uint32_t next_id = kFirstFunction + depth;
    Words words = {spv::MagicNumber, 0x10000, 0, next_id + depth * (calls + 1), 0};
    const auto add = [&](spv::Op op, const Words& operands) {
        words.push_back((operands.size() + 1) << spv::WordCountShift | op);
        words.insert(words.end(), operands.begin(), operands.end());
    };
    add(spv::OpCapability, {spv::CapabilityShader});
    add(spv::OpMemoryModel, {spv::AddressingModelLogical, spv::MemoryModelGLSL450});
    add(spv::OpEntryPoint, {spv::ExecutionModelGLCompute, kFirstFunction, 'f'});
    add(spv::OpTypeVoid, {kVoid});
    add(spv::OpTypeFunction, {kAction, kVoid});
    for (uint32_t level = 0; level < depth; ++level) {
        add(spv::OpFunction, {kVoid, kFirstFunction + level, 0, kAction});
        add(spv::OpLabel, {next_id++});
        for (uint32_t call = 0; call < calls && level + 1 < depth; ++call)
            add(spv::OpFunctionCall, {kVoid, next_id++, kFirstFunction + level + 1});
        add(spv::OpReturn, {});
        add(spv::OpFunctionEnd, {});
    }
    return words;
}

TEST(Spirv, NamesItsLimits) {
    std::string error;
    EXPECT_TRUE(translate(call_chain(100, 1), {}, error)) << error;
    EXPECT_FALSE(translate(call_chain(5000, 1), {}, error));
    EXPECT_NE(error.find("nest past the limit of"), std::string::npos) << error;
    EXPECT_FALSE(translate(call_chain(60, 2), {}, error));
    EXPECT_NE(error.find("expanded, the shader is past the limit of"), std::string::npos) << error;
}

// Most changes give an operand another id or small number, which keeps the framing and so gets furthest.
void mutate(Words& words, std::mt19937& random) {
    const uint32_t bound = words[3];
    uint32_t& word = words[4 + random() % (words.size() - 4)];
    switch (random() % 8) {
    case 0: word ^= 1u << random() % 32; break;
    case 1: word = words[random() % words.size()]; break;
    case 2: word += random() % 7 - 3; break;
    default: word = (word & ~spv::OpCodeMask) | random() % (word > spv::OpCodeMask ? 256 : bound);
    }
}

TEST(Spirv, MutantsFailWithAMessageOrCompile) {
    constexpr int kMutantsPerModule = 400;
    std::mt19937 random(1 + GTEST_FLAG_GET(random_seed));
    int survivors = 0;
    for (const Module& module : kModules) {
        for (int mutant = 0; mutant < kMutantsPerModule && !module.notes.contains("error"); ++mutant) {
            Words words = words_of(module);
            for (int changes = 1 + random() % 2; changes > 0; --changes)
                mutate(words, random);
            std::string error;
            const auto shader = translate(words, module, error);
            ASSERT_TRUE(shader || error.starts_with("word ")) << module.name << ": " << error;
            if (!shader || !compiler::prepare(*shader, error))
                continue;
            compiler::lower_for_backend(*shader, {});
            ASSERT_EQ(ir::validate(*shader), "") << module.name << " mutant " << mutant;
            ++survivors;
        }
    }
    EXPECT_GT(survivors, 0);
}

} // namespace
} // namespace tepui::test
