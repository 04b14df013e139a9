#pragma once

#include "compiler/spirv/binary.h"
#include "util/flags.h"

#include <array>
#include <optional>
#include <unordered_map>

namespace tepui::spirv {

// Those of one id or one member of a struct. Only the core ones, which have small numbers, mean anything to
// us.
class Decorations {
public:
    bool empty() const { return present_.empty(); }
    bool has(spv::Decoration which) const { return present_.has(which); }
    // The decoration's first operand.
    std::optional<uint32_t> get(spv::Decoration which) const;

    void add(uint32_t which, uint32_t operand);
    // Those of `other` win.
    void merge(const Decorations& other);

private:
    static constexpr uint32_t kCount = spv::DecorationAlignment;

    Flags<spv::Decoration, uint64_t> present_;
    std::array<uint32_t, kCount> operands_{};
};

class DecorationTable {
public:
    // Takes any instruction of OpClass::Annotation.
    void record(const Instruction& instruction);

    const Decorations& of(Id id) const { return of_member(id, kWhole); }
    const Decorations& of_member(Id id, uint32_t member) const;

private:
    static constexpr uint32_t kWhole = ~0u;

    void add(Id id, uint32_t member, const Instruction& instruction, size_t first_operand);
    void add_group(Id id, uint32_t member, Id group);

    std::unordered_map<uint64_t, Decorations> entries_;
};

} // namespace tepui::spirv
