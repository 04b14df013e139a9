#pragma once

#include "util/bit_layout.h"

#include <optional>
#include <set>
#include <string_view>

namespace tepui::virtual_gpu {

using FeatureSet = std::set<std::string, std::less<>>;

struct CodeTotals {
    size_t instructions = 0, bytes = 0, spills = 0;
};

// The features of the hardware that a run has used: "Record", "Record.field" for a field that was not zero,
// "Record.field=Enumerator", and whatever else a model names.
class Usage {
public:
    // From now on, a feature outside the set is a fault.
    void confine_to(FeatureSet allowed) { allowed_ = std::move(allowed); }
    const FeatureSet& features() const { return features_; }

    void note(std::string_view feature);
    // Also faults on a set bit that is in no field, and on an enum's value that has no name.
    void note(const BitLayout& layout, const void* bytes, size_t first_bit = 0);

    // For each shader that a job uses. Equal code counts once.
    void note_shader(std::span<const uint8_t> code, size_t instructions, size_t spills = 0);
    // Where only running a store shows that it spills.
    void note_spill() { ++code_totals_.spills; }
    const CodeTotals& code_totals() const { return code_totals_; }

    template <typename Record>
    Record decode(const void* bytes, size_t first_bit = 0) {
        note(Record::kLayout, bytes, first_bit);
        return unpack<Record>(bytes, first_bit);
    }

private:
    void note_field(const BitLayout& layout, const BitField& field, uint32_t bits);

    FeatureSet features_;
    std::set<size_t> shader_hashes_;
    CodeTotals code_totals_;
    std::optional<FeatureSet> allowed_;
    std::set<size_t> record_hashes_;                  // spares checking a record again
    std::set<std::pair<const void*, uint32_t>> seen_; // spares building the names again
};

// A feature on each line; `#` starts a comment.
FeatureSet read_features(const std::string& path);

} // namespace tepui::virtual_gpu
