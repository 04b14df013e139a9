#include "virtual_gpu/host/usage.h"

#include "util/log.h"
#include "virtual_gpu/host/fault.h"

#include <algorithm>
#include <fstream>
#include <vector>

namespace tepui::virtual_gpu {

void Usage::note(std::string_view feature) {
    if (features_.contains(feature))
        return;
    if (allowed_ && !allowed_->contains(feature))
        fault("%s is outside the calibrated set", std::string(feature).c_str());
    features_.emplace(feature);
}

void Usage::note_field(const BitLayout& layout, const BitField& field, uint32_t bits) {
    const bool is_enum = field.kind == BitField::Enum;
    if (field.kind == BitField::Fixed && bits != field.fixed_value)
        fault("%s.%s is 0x%x, and must be 0x%x", layout.name, field.name, bits, field.fixed_value);
    if (field.kind == BitField::Fixed || (!is_enum && !bits) || seen_.contains({&field, is_enum ? bits : 0}))
        return;
    const char* name = is_enum ? enumerator_name(field.enumerators, bits) : "";
    if (!name)
        fault("%s.%s has the unknown value %u", layout.name, field.name, bits);
    note(strprintf("%s.%s%s%s", layout.name, field.name, is_enum ? "=" : "", name));
    seen_.emplace(&field, is_enum ? bits : 0);
}

void Usage::note(const BitLayout& layout, const void* bytes, size_t first_bit) {
    const std::string_view text(static_cast<const char*>(bytes), layout.bytes());
    if (first_bit == 0 &&
        !record_hashes_.insert(std::hash<std::string_view>()(text) + reinterpret_cast<size_t>(&layout))
             .second)
        return;
    note(layout.name);
    std::vector<uint8_t> unknown(layout.bytes());
    for (unsigned bit = 0; bit < layout.bits; bit += 8)
        unknown[bit / 8] = read_bits(bytes, first_bit + bit, std::min(8u, layout.bits - bit));
    for (const BitField& field : layout.fields) {
        note_field(layout, field, read_bits(bytes, first_bit + field.start, field.width));
        write_bits(unknown.data(), field.start, field.width, 0);
    }
    for (size_t byte = 0; byte < unknown.size(); ++byte) {
        if (unknown[byte])
            fault("%s has the unknown bits 0x%02x in byte %zu", layout.name, unknown[byte], byte);
    }
}

void Usage::note_shader(std::span<const uint8_t> code, size_t instructions, size_t spills) {
    const std::string_view text(reinterpret_cast<const char*>(code.data()), code.size());
    if (shader_hashes_.insert(std::hash<std::string_view>()(text)).second) {
        code_totals_.instructions += instructions;
        code_totals_.bytes += code.size();
        code_totals_.spills += spills;
    }
}

FeatureSet read_features(const std::string& path) {
    FeatureSet features;
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);) {
        line.erase(std::min(line.find('#'), line.size()));
        line.erase(line.find_last_not_of(" \r") + 1);
        if (!line.empty())
            features.insert(line);
    }
    return features;
}

} // namespace tepui::virtual_gpu
