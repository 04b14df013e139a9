#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

// An instruction reads one vector of uniforms. So the compiler makes up each vector from the words that its
// instructions need together, and the driver gathers those from the constants when it draws.
namespace tepui::lima {

// The vertex processor's other four vectors are left for the viewport and for literals.
constexpr uint32_t kMaxVertexConstantWords = 4 * 300;
constexpr uint32_t kMaxConstantWords = kMaxVertexConstantWords + 4096;

// What the driver keeps after the program's constants.
enum class DriverWord : uint32_t {
    ViewportScale = kMaxConstantWords, // x, y and z
    ViewportOffset = ViewportScale + 3,
    RowScale = ViewportOffset + 3, // from the hardware's FragCoord.y to the framebuffer's
    RowOffset,
    SpriteScale, // of gl_PointCoord.t
    SpriteOffset,
    FrameHeight,
    LargestLevels, // of the attachment's four channels
    LogicTerms =
        LargestLevels + 4, // the weights of all ones, the source, the destination, and the bits of both
    End = LogicTerms + 4
};

struct Word {
    enum Kind : uint8_t { Literal, Float, Integer };

    Kind kind = Literal;
    uint32_t value = 0; // the bits of a literal, or else which constant

    static Word literal(float number);
    // The same bits, read as an integer.
    Word as_integer() const;
    float evaluate(std::span<const uint32_t> constants) const;

    bool operator==(const Word&) const = default;
};

// Up to a vector of different words.
struct WordSet {
    std::array<Word, 4> words{};
    uint8_t size = 0;

    // Both leave the set as it was if there is no room.
    bool add(const Word& word);
    bool add(std::span<const Word> others);
    std::optional<uint8_t> find(const Word& word) const;
    std::span<const Word> members() const { return {words.data(), size}; }
};

using UniformTable = std::vector<WordSet>;

// The index of a vector from `first` on that holds the words, which this adds if need be.
uint32_t place_words(UniformTable& table, const WordSet& words, uint32_t first = 0);

} // namespace tepui::lima
