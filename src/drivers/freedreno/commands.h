#pragma once

#include "drivers/freedreno/hardware/registers.h"

#include <vector>

namespace tepui::freedreno {

// Packets on the host, until they are copied to where the GPU reads them.
class Commands {
public:
    // Consecutive registers share a packet.
    template <typename Record>
    void set(Register<Record> target, const std::type_identity_t<Record>& value) {
        pack(value, room_for(target.address, Record::kBits / 32));
    }
    // From a first and a last pixel.
    void set_corners(Register<Position> first, uint32_t x, uint32_t y, uint32_t width, uint32_t height);

    // The parts are records, words, addresses and spans of words.
    template <typename... Parts>
    void run(Opcode opcode, const Parts&... parts) {
        const size_t header = words.size();
        words.push_back(0);
        (append(parts), ...);
        close_command(opcode, header);
    }
    void signal(EventKind event) { run(Opcode::Event, EventCommand{event}); }
    // The write follows all the work before it.
    void signal(EventKind event, uint64_t address, uint32_t value = 0) {
        run(Opcode::Event, EventCommand{event}, EventWrite{address, value});
    }
    // Writes the sum of the terms, of which the mask's are negated.
    template <typename... Terms>
    void add(bool is_wide, uint32_t negated, uint64_t sum, Terms... terms) {
        run(Opcode::AddMemory, AddMemoryCommand{negated, is_wide, true}, sum, uint64_t{terms}...);
    }
    // Until the processor's later reads see what it has written.
    void wait_for_writes();
    // In whole vectors.
    void load_constants(ShaderStage stage, uint32_t first_word, std::span<const uint32_t> values);
    void load_constants(ShaderStage stage, uint32_t first_word, uint64_t address, uint32_t bytes);

    void clear();
    bool empty() const { return words.empty(); }
    void append(const Commands& more);

    std::vector<uint32_t> words;

private:
    uint32_t* room_for(uint32_t address, uint32_t count);
    void close_command(Opcode opcode, size_t header);
    void append(uint32_t word) { words.push_back(word); }
    void append(uint64_t address) { append(Address{address}); }
    void append(std::span<const uint32_t> more) { words.insert(words.end(), more.begin(), more.end()); }
    template <typename Record>
    requires requires { Record::kBits; }
    void append(const Record& record) {
        words.resize(words.size() + Record::kBits / 32);
        pack(record, &words[words.size() - Record::kBits / 32]);
    }

    // The packet of registers that the words end with, if its count is not zero.
    size_t open_header_ = 0;
    RegistersHeader open_{};
};

} // namespace tepui::freedreno
