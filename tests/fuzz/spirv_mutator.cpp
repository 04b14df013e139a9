// Changes a module by whole words and instructions, so that it stays well framed.

#include "fuzz/targets.h"

#include <algorithm>
#include <cstring>
#include <random>

namespace tepui::fuzz {
namespace {

using Instruction = std::vector<uint32_t>;

constexpr size_t kHeaderWords = 5;
constexpr unsigned kLengthShift = 16;
constexpr uint32_t kOpcodeMask = 0xffff;
constexpr uint32_t kCoreOpcodes = 404;
constexpr uint32_t kEdges[] = {0,  1,  2,   3,       4,          8,          16,
                               32, 64, 255, 0x10000, 0x7fffffff, 0x80000000, 0xffffffff};

std::vector<Instruction> read_instructions(std::span<const uint32_t> words) {
    std::vector<Instruction> instructions;
    while (!words.empty()) {
        const auto instruction = words.first(std::clamp<size_t>(words[0] >> kLengthShift, 1, words.size()));
        instructions.emplace_back(instruction.begin(), instruction.end());
        words = words.subspan(instruction.size());
    }
    return instructions;
}

void change(std::vector<Instruction>& instructions, std::minstd_rand& random) {
    enum { kBorrow, kStep, kEdge, kOpcode, kLengthen, kShorten, kCopy, kSwap, kRemove, kKinds };
    const auto pick = [&](auto& list) { return std::begin(list) + random() % std::size(list); };
    const auto chosen = pick(instructions), other = pick(instructions);
    switch (random() % kKinds) {
    case kBorrow: *pick(*chosen) = *pick(*other); break;
    case kStep: *pick(*chosen) += random() % 2 ? 1 : -1; break;
    case kEdge: *pick(*chosen) = *pick(kEdges); break;
    case kOpcode: chosen->front() = random() % kCoreOpcodes; break;
    case kLengthen: chosen->push_back(*pick(*other)); break;
    case kShorten: chosen->resize(std::max<size_t>(chosen->size() - 1, 1)); break;
    case kCopy: instructions.insert(chosen, Instruction(*other)); break;
    case kSwap: std::iter_swap(chosen, other); break;
    default: instructions.erase(chosen);
    }
}

} // namespace

size_t mutate_spirv(uint8_t* data, size_t size, size_t room, unsigned seed) {
    std::vector<uint32_t> words(size / sizeof(uint32_t));
    if (words.size() <= kHeaderWords)
        return size;
    std::memcpy(words.data(), data, std::span(words).size_bytes());
    std::vector<Instruction> instructions = read_instructions(std::span(words).subspan(kHeaderWords));
    std::minstd_rand random(seed);
    change(instructions, random);

    words.resize(kHeaderWords);
    for (Instruction& instruction : instructions) {
        instruction[0] = instruction.size() << kLengthShift | (instruction[0] & kOpcodeMask);
        words.insert(words.end(), instruction.begin(), instruction.end());
    }
    size = std::min(std::span(words).size_bytes(), room);
    std::memcpy(data, words.data(), size);
    return size;
}

} // namespace tepui::fuzz
