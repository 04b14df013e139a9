#include "drivers/freedreno/commands.h"

namespace tepui::freedreno {

namespace {

constexpr uint32_t kMostRegisters = 127;

LoadStateCommand constants_at(ShaderStage stage, uint32_t first_word, uint32_t bytes) {
    return {first_word / 4, StateKind::ConstantsOrTextures, StateSource::Inline, registers_of(stage).block,
            bytes / 16};
}

} // namespace

uint32_t* Commands::room_for(uint32_t address, uint32_t count) {
    if (!open_.count || open_.first + open_.count != address || open_.count + count > kMostRegisters) {
        open_header_ = words.size();
        open_ = {.first = address, .first_parity = parity_bit(address)};
        words.push_back(0);
    }
    open_.count += count;
    open_.count_parity = parity_bit(open_.count);
    words[open_header_] = to_word(open_);
    words.resize(words.size() + count);
    return &words[words.size() - count];
}

void Commands::set_corners(Register<Position> first, uint32_t x, uint32_t y, uint32_t width,
                           uint32_t height) {
    const bool is_empty = !width || !height;
    set(first, is_empty ? Position{1, 1} : Position{x, y});
    set(first[1], is_empty ? Position{} : Position{x + width - 1, y + height - 1});
}

void Commands::close_command(Opcode opcode, size_t header) {
    const uint32_t count = words.size() - header - 1;
    words[header] =
        to_word(CommandHeader{count, parity_bit(count), opcode, parity_bit(static_cast<uint32_t>(opcode))});
    open_ = {};
}

void Commands::wait_for_writes() {
    run(Opcode::WaitForWrites);
    run(Opcode::WaitForEngine);
}

void Commands::load_constants(ShaderStage stage, uint32_t first_word, std::span<const uint32_t> values) {
    if (!values.empty())
        run(registers_of(stage).loader, constants_at(stage, first_word, values.size_bytes()), values);
}

void Commands::load_constants(ShaderStage stage, uint32_t first_word, uint64_t address, uint32_t bytes) {
    LoadStateCommand command = constants_at(stage, first_word, bytes);
    command.source = StateSource::Memory;
    command.address = address;
    if (bytes)
        run(registers_of(stage).loader, command);
}

void Commands::clear() {
    words.clear();
    open_ = {};
}

void Commands::append(const Commands& more) {
    append(std::span(more.words));
    open_ = {};
}

} // namespace tepui::freedreno
