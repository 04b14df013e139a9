#include "compiler/spirv/binary.h"

#include "compiler/spirv/bounds.h"
#include "compiler/spirv/translate.h"
#include "util/log.h"

#include <cstring>

namespace tepui::spirv {
namespace {

enum HeaderWord { kMagic, kVersion, kGenerator, kBound, kSchema, kHeaderWords };

constexpr uint32_t kOldestVersion = 0x00010000;
constexpr uint32_t kNewestVersion = 0x00010600;

// Leaves `position` at the word in fault.
void check_header(std::span<const uint32_t> words, uint32_t& position) {
    position = kVersion;
    if (words[kVersion] < kOldestVersion || words[kVersion] > kNewestVersion)
        fail("version 0x%08x is not between 1.0 and 1.6", words[kVersion]);
    position = kBound;
    if (words[kBound] > kMaxIdBound)
        fail("the id bound is past the limit of %u", kMaxIdBound);
}

Instruction decode(std::span<const uint32_t> words, uint32_t offset) {
    const uint32_t opcode = words[offset] & spv::OpCodeMask;
    const uint32_t count = words[offset] >> spv::WordCountShift;
    const OpInfo* info = find_opcode(opcode);
    if (!info)
        fail("opcode %u is unknown", opcode);
    const uint32_t leading = 1 + info->has_type + info->has_result;
    if (count < leading + info->required_operands)
        fail("%s has too few operands", info->name);
    if (count > words.size() - offset)
        fail("%s runs past the end of the module", info->name);
    return {.op = static_cast<spv::Op>(opcode),
            .offset = offset,
            .info = info,
            .type = info->has_type ? words[offset + 1] : 0,
            .result = info->has_result ? words[offset + leading - 1] : 0,
            .operands = words.subspan(offset + leading, count - leading)};
}

void claim_result(Id id, std::vector<bool>& defined) {
    if (id == 0 || id >= defined.size())
        fail("result %%%u is outside the id bound", id);
    if (defined[id])
        fail("%%%u is defined twice", id);
    defined[id] = true;
}

} // namespace

void fail(const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    std::string cause = vstrprintf(format, arguments);
    va_end(arguments);
    throw Error{std::move(cause)};
}

uint32_t Instruction::operator[](size_t index) const {
    require(index < size(), "an operand is missing");
    return operands[index];
}

std::string Instruction::string(size_t& index) const {
    std::string text;
    while (true) {
        require(index < size(), "a string has no end");
        const uint32_t word = operands[index++];
        for (unsigned shift = 0; shift < 32; shift += 8) {
            const auto letter = static_cast<char>(word >> shift);
            if (!letter)
                return text;
            text += letter;
        }
    }
}

std::string Instruction::describe(const Error& error) const {
    return strprintf("word %u: %s: %s", offset, info->name, error.cause.c_str());
}

std::string Binary::read(std::span<const uint8_t> bytes) {
    uint32_t position = 0;
    try {
        require(has_magic(bytes), "the magic number is not SPIR-V's");
        require(bytes.size() % sizeof(uint32_t) == 0, "the size is not a whole number of words");
        require(bytes.size() >= kHeaderWords * sizeof(uint32_t), "the header is cut short");
        if (bytes.size() > kMaxWords * sizeof(uint32_t))
            fail("the module is past the limit of %u words", kMaxWords);
        words.resize(bytes.size() / sizeof(uint32_t));
        std::memcpy(words.data(), bytes.data(), bytes.size());
        if (words[kMagic] != spv::MagicNumber) {
            for (uint32_t& word : words)
                word = __builtin_bswap32(word);
        }
        check_header(words, position);
        std::vector<bool> defined(words[kBound]);
        for (position = kHeaderWords; position < words.size();
             position += words[position] >> spv::WordCountShift) {
            const Instruction& instruction = instructions.emplace_back(decode(words, position));
            if (instruction.info->has_result)
                claim_result(instruction.result, defined);
        }
        require(!instructions.empty(), "the module has no instructions");
    } catch (const Error& error) {
        return strprintf("word %u: %s", position, error.cause.c_str());
    }
    return {};
}

bool has_magic(std::span<const uint8_t> bytes) {
    uint32_t word = 0;
    if (bytes.size() >= sizeof(word))
        std::memcpy(&word, bytes.data(), sizeof(word));
    return word == spv::MagicNumber || word == __builtin_bswap32(spv::MagicNumber);
}

std::string check_framing(std::span<const uint8_t> bytes) {
    return Binary().read(bytes);
}

} // namespace tepui::spirv
