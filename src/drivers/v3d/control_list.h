#pragma once

#include "drivers/v3d/hardware/packets_table.h"
#include "util/log.h"
#include "util/options.h"

#include <algorithm>
#include <array>
#include <map>
#include <vector>

namespace tepui::v3d {

// Prints it under TEPUI_DEBUG=commands.
template <typename Record>
void log_record(const Record& record) {
    if (!debug(Debug::Commands))
        return;
    std::array<uint8_t, Record::kBytes> bytes{};
    pack(record, bytes.data());
    log_message("%s", describe(Record::kLayout, bytes.data()).c_str());
}

// Packets or records, in the host's memory until they are complete.
class ControlList {
public:
    // Returns its offset.
    template <typename Record>
    size_t add(const Record& record) {
        const size_t offset = bytes.size();
        bytes.resize(offset + Record::kBytes);
        pack(record, &bytes[offset]);
        return offset;
    }

    // Adds a packet of state, unless it repeats the last of its kind.
    template <typename Record>
    void set(const Record& record, unsigned kind = 0) {
        const size_t offset = add(record);
        const auto [last, is_first] = last_offsets_.try_emplace({&Record::kLayout, kind}, offset);
        if (!is_first && std::equal(bytes.begin() + offset, bytes.end(), bytes.begin() + last->second))
            bytes.resize(offset);
        else
            last->second = offset;
    }

    std::vector<uint8_t> bytes;

private:
    std::map<std::pair<const BitLayout*, unsigned>, size_t> last_offsets_;
};

} // namespace tepui::v3d
