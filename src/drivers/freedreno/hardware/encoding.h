#pragma once

#include "drivers/freedreno/hardware/instruction.h"

// What encoding and decoding share.
namespace tepui::freedreno::encoding {

// The bits of a source that say what the lower ones hold.
constexpr uint32_t kIndexed = 0x800, kIndexedConstant = 0xc00, kConstant = 0x1000, kImmediate = 0x2000,
                   kTabled = 0x2800, kTabledHalf = 0x400;
constexpr uint32_t kMemoryCategory = 6, kCategoryShift = 61;
// Interpolation has no condition, and this one there makes it flat.
constexpr Condition kFlatCondition = Condition::Equal;
constexpr uint32_t kHighCode = 0x40;
constexpr uint32_t kUniformUnit = 4, kImageUnit = 6;

// Copies the members that records and instructions name alike, in either direction.
template <typename To, typename From>
void copy_common(To& to, const From& from) {
#define COPY(member)                                                                                         \
    if constexpr (requires { to.member = from.member; })                                                     \
    to.member = from.member
    COPY(waits_short);
    COPY(waits_long);
    COPY(joins);
    COPY(ends_inputs);
    COPY(ends_helpers);
    COPY(saturates);
    COPY(repeat);
    COPY(condition);
    COPY(rounding);
    COPY(source_type);
    COPY(type);
    COPY(offset);
    COPY(scopes);
    COPY(mask);
    COPY(is_3d);
    COPY(is_array);
    COPY(compares);
    COPY(has_offsets);
    COPY(projects);
    COPY(is_typed);
    COPY(is_bindless);
    COPY(base);
#undef COPY
}

} // namespace tepui::freedreno::encoding
