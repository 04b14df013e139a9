#include "format/format.h"

#include "format/blocks.h"

#include <cstddef>

// A format's name spells its layout, so the table is parsed from the names at compile time.
namespace tepui {
namespace {

struct TypeName {
    std::string_view name;
    ChannelType type;
};

constexpr TypeName kTypeNames[] = {
    {"UNORM", ChannelType::Unorm},     {"SNORM", ChannelType::Snorm},   {"USCALED", ChannelType::Uscaled},
    {"SSCALED", ChannelType::Sscaled}, {"UINT", ChannelType::Uint},     {"SINT", ChannelType::Sint},
    {"SFLOAT", ChannelType::Float},    {"UFLOAT", ChannelType::Ufloat}, {"SFIXED", ChannelType::Fixed},
    {"SRGB", ChannelType::Unorm},
};

// Compressed formats, by the start of their names, with the channels of their decoded texels.
struct Compression {
    std::string_view prefix;
    FormatLayout layout;
    uint8_t block_bytes;
    uint8_t channels;
    uint8_t channel_bits;
};

constexpr Compression kCompressions[] = {
    {"BC1_RGB_", FormatLayout::Bc, 8, 3, 8},
    {"BC1_RGBA_", FormatLayout::Bc, 8, 4, 8},
    {"BC2_", FormatLayout::Bc, 16, 4, 8},
    {"BC3_", FormatLayout::Bc, 16, 4, 8},
    {"BC4_", FormatLayout::Bc, 8, 1, 16},
    {"BC5_", FormatLayout::Bc, 16, 2, 16},
    {"BC6H_", FormatLayout::Bc, 16, 3, 16},
    {"BC7_", FormatLayout::Bc, 16, 4, 8},
    {"ETC2_R8G8B8_", FormatLayout::Etc, 8, 3, 8},
    {"ETC2_R8G8B8A1_", FormatLayout::Etc, 8, 4, 8},
    {"ETC2_R8G8B8A8_", FormatLayout::Etc, 16, 4, 8},
    {"EAC_R11_", FormatLayout::Etc, 8, 1, 16},
    {"EAC_R11G11_", FormatLayout::Etc, 16, 2, 16},
    {"ASTC_", FormatLayout::Astc, 16, 4, 8},
};

constexpr bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

constexpr bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

// Takes the digits off the start of the text.
constexpr unsigned take_number(std::string_view& text) {
    unsigned number = 0;
    for (; !text.empty() && is_digit(text[0]); text.remove_prefix(1))
        number = number * 10 + (text[0] - '0');
    return number;
}

// The first type that a word of the text names.
constexpr ChannelType next_type(std::string_view text) {
    for (; !text.empty(); text.remove_prefix(1)) {
        for (const TypeName& entry : kTypeNames) {
            if (text[0] == '_' && text.substr(1).starts_with(entry.name))
                return entry.type;
        }
    }
    return ChannelType::None;
}

constexpr void set_channel(FormatInfo& info, char letter, Channel channel) {
    if (const size_t index = std::string_view("RGBA").find(letter); index != std::string_view::npos)
        info.color[index] = channel;
    else if (letter == 'D')
        info.depth = channel;
    else if (letter == 'S')
        info.stencil = channel;
    else if (letter == 'E')
        info.layout = FormatLayout::SharedExponent;
}

// A channel is a letter and a number. Packed formats list theirs from the top of each word down, others from
// byte 0 up.
constexpr void parse_channels(FormatInfo& info) {
    std::string_view text = info.name;
    unsigned packed_bits = 0;
    if (contains(text, "PACK")) {
        packed_bits = text.ends_with("32") ? 32 : text.ends_with("16") ? 16 : 8;
        text = text.substr(0, text.rfind('_'));
    }
    unsigned used = 0;
    while (!text.empty()) {
        const char letter = text[0];
        text.remove_prefix(1);
        const unsigned bits = take_number(text);
        if (!bits)
            continue;
        const unsigned offset = packed_bits ? used + packed_bits - 2 * (used % packed_bits) - bits : used;
        set_channel(info, letter,
                    {next_type(text), static_cast<uint8_t>(bits), static_cast<uint8_t>(offset)});
        used += bits;
    }
    info.block_bytes = info.depth.bits ? std::bit_ceil(used / 8) : used / 8;
}

constexpr FormatInfo parse(std::string_view name) {
    FormatInfo info{.name = name, .srgb = contains(name, "SRGB")};
    for (const Compression& compression : kCompressions) {
        if (!name.starts_with(compression.prefix))
            continue;
        info.layout = compression.layout;
        info.block_bytes = compression.block_bytes;
        info.block_width = info.block_height = kBlockSide;
        if (info.layout == FormatLayout::Astc) {
            std::string_view size = name.substr(compression.prefix.size());
            info.block_width = take_number(size);
            size.remove_prefix(1);
            info.block_height = take_number(size);
        }
        for (unsigned i = 0; i < compression.channels; ++i)
            info.color[i] = {next_type(name), compression.channel_bits, 0};
        return info;
    }
    parse_channels(info);
    return info;
}

constexpr FormatInfo kFormats[] = {
    {.name = "UNDEFINED"},
#define FORMAT(name) parse(#name),
#include "format/formats.def"
#undef FORMAT
};

// An sRGB format follows its linear one in the table, and their names agree up to the type.
constexpr auto kLinearFormats = [] {
    std::array<Format, std::size(kFormats)> table{};
    for (size_t index = 0; index < table.size(); ++index) {
        const std::string_view name = kFormats[index].name;
        size_t linear = index;
        if (kFormats[index].srgb) {
            const std::string_view stem = name.substr(0, name.find("SRGB"));
            while (!kFormats[linear].name.starts_with(stem) ||
                   !kFormats[linear].name.substr(stem.size()).starts_with("UNORM"))
                --linear;
        }
        table[index] = static_cast<Format>(linear);
    }
    return table;
}();

} // namespace

Format linear_format(Format format) {
    return kLinearFormats[static_cast<size_t>(format)];
}

const FormatInfo& describe(Format format) {
    return kFormats[static_cast<size_t>(format)];
}

} // namespace tepui
