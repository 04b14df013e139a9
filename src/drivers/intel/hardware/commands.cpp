#include "drivers/intel/hardware/commands.h"

#include "util/log.h"

#include <algorithm>
#include <string_view>

namespace tepui::intel {

namespace {

const BitField* field_named(const BitLayout& layout, std::string_view name) {
    const auto found = std::ranges::find(layout.fields, name, &BitField::name);
    return found == layout.fields.end() ? nullptr : &*found;
}

} // namespace

const BitLayout* find_packet(uint32_t first_word) {
    for (const BitLayout* layout : kPackets) {
        const BitField& opcode = *field_named(*layout, "opcode");
        const uint32_t value = first_word >> opcode.start;
        if (opcode.kind == BitField::Fixed ? value == opcode.fixed_value
                                           : !!enumerator_name(opcode.enumerators, value))
            return layout;
    }
    return nullptr;
}

uint32_t packet_words(const BitLayout& layout, uint32_t first_word) {
    const BitField* length = field_named(layout, "length");
    return length ? read_bits(&first_word, 0, length->width) + kLengthBias : 1;
}

std::string describe_commands(std::span<const uint32_t> words) {
    std::string text;
    while (const BitLayout* layout = words.empty() ? nullptr : find_packet(words[0])) {
        const size_t count = std::min<size_t>(packet_words(*layout, words[0]), words.size());
        if (count * sizeof(uint32_t) < layout->bytes())
            break;
        text += describe(*layout, words.data());
        for (size_t index = layout->bytes() / sizeof(uint32_t); index < count; ++index)
            text += strprintf(" %08x", words[index]);
        text += '\n';
        words = words.subspan(count);
    }
    return text;
}

} // namespace tepui::intel
