#include "drivers/lima/compiler/uniforms.h"

#include <algorithm>
#include <bit>

namespace tepui::lima {

Word Word::literal(float number) {
    return {Literal, std::bit_cast<uint32_t>(number)};
}

Word Word::as_integer() const {
    return kind == Literal ? literal(static_cast<float>(static_cast<int32_t>(value))) : Word{Integer, value};
}

float Word::evaluate(std::span<const uint32_t> constants) const {
    const uint32_t bits = kind == Literal ? value : constants[value];
    return kind == Integer ? static_cast<float>(static_cast<int32_t>(bits)) : std::bit_cast<float>(bits);
}

std::optional<uint8_t> WordSet::find(const Word& word) const {
    for (uint8_t lane = 0; lane < size; ++lane) {
        if (words[lane] == word)
            return lane;
    }
    return {};
}

bool WordSet::add(const Word& word) {
    if (find(word))
        return true;
    if (size == words.size())
        return false;
    words[size++] = word;
    return true;
}

bool WordSet::add(std::span<const Word> others) {
    const uint8_t old_size = size;
    if (std::all_of(others.begin(), others.end(), [&](const Word& word) { return add(word); }))
        return true;
    size = old_size;
    return false;
}

uint32_t place_words(UniformTable& table, const WordSet& words, uint32_t first) {
    auto best = static_cast<uint32_t>(table.size());
    int least_growth = words.size + 1;
    for (uint32_t index = first; index < table.size(); ++index) {
        if (WordSet joined = table[index];
            joined.add(words.members()) && joined.size - table[index].size < least_growth) {
            least_growth = joined.size - table[index].size;
            best = index;
        }
    }
    table.resize(std::max<size_t>(table.size(), best + 1));
    table[best].add(words.members());
    return best;
}

} // namespace tepui::lima
