// The commands that move, add and poll words.

#include "util/bits.h"
#include "virtual_gpu/freedreno/processor.h"

#include <algorithm>

namespace tepui::virtual_gpu::adreno {

bool Processor::poll(const Poll& test) const {
    const uint32_t word =
        test.reads_memory ? memory_.read<uint32_t>(test.address, "a poll") : engine_.read(test.address);
    const uint32_t value = word & test.mask, reference = test.reference;
    const bool outcomes[] = {true, value<reference, value <= reference, value == reference,
                                         value != reference, value >= reference, value>
                                       reference};
    return outcomes[static_cast<size_t>(test.test)];
}

void Processor::move_data(Opcode opcode, Body& body) {
    using enum Opcode;
    switch (opcode) {
    case WriteMemory: {
        const uint64_t address = body.address();
        const Words words = body.rest();
        std::memcpy(memory_.writable(address, words.size_bytes(), body.name()).data(), words.data(),
                    words.size_bytes());
        return;
    }
    case CopyMemory: {
        const auto [words, from, to] = body.take<CopyMemoryCommand>();
        const size_t bytes = size_t{words} * 4;
        std::ranges::copy(memory_.readable(from, bytes, body.name()),
                          memory_.writable(to, bytes, body.name()).begin());
        return;
    }
    case AddMemory: return add_memory(body);
    case StoreRegisters: {
        const auto command = body.take<StoreRegistersCommand>();
        if (command.first == reg::kClock.address)
            return memory_.write(command.address, read_clock(), body.name());
        for (uint32_t index = 0; index < std::max(command.count, 1u); ++index)
            memory_.write(command.address + 4ul * index, engine_.read(command.first + index), body.name());
        return;
    }
    case LoadRegisters: {
        const auto command = body.take<LoadRegistersCommand>();
        for (uint32_t index = 0; index < std::max(command.count, 1u); ++index) {
            const uint32_t word = memory_.read<uint32_t>(command.address + 4ul * index, body.name()) *
                                  (command.times_four ? 4 : 1);
            engine_.write(command.first + index, {&word, 1});
        }
        return;
    }
    case ModifyRegister: {
        const auto command = body.take<ModifyRegisterCommand>();
        const uint32_t kept = engine_.read(command.target) &
                              (command.mask_is_register ? engine_.read(command.mask) : command.mask);
        const uint32_t operand =
            command.operand_is_register ? engine_.read(command.operand) : command.operand;
        const uint32_t word = command.adds ? kept + operand : kept | operand;
        return engine_.write(command.target, {&word, 1});
    }
    case WriteTrackedRegister: body.word(); [[fallthrough]];
    case SetRegisterPairs:
        while (!body.is_empty()) {
            const uint32_t address = body.word();
            engine_.write(address, body.take(1));
        }
        return;
    case WriteIf: {
        const auto test = body.take<Poll>();
        const auto write = unpack<EventWrite>(body.take(3).data());
        if (poll(test))
            test.writes_memory ? memory_.write(write.address, write.value, body.name())
                               : engine_.write(write.address, {&write.value, 1});
        return;
    }
    case WaitUntil:
        if (!poll(body.take<Poll>()))
            fault("a wait for a value would never end");
        body.word();
        return;
    case WaitUntilAtLeast: {
        body.word();
        const auto wanted = unpack<EventWrite>(body.take(3).data());
        if (static_cast<int32_t>(memory_.read<uint32_t>(wanted.address, body.name()) - wanted.value) < 0)
            fault("a wait for a value would never end");
        return;
    }
    default: fault("%s cannot be used here", body.name());
    }
}

void Processor::add_memory(Body& body) {
    const auto command = body.take<AddMemoryCommand>();
    const uint64_t target = body.address();
    uint64_t sum = 0;
    for (unsigned index = 0; !body.is_empty() && index < 3; ++index) {
        const uint64_t address = body.address();
        const uint64_t term = command.is_wide ? memory_.read<uint64_t>(address, body.name())
                                              : memory_.read<uint32_t>(address, body.name());
        sum += command.negated >> index & 1 ? -term : term;
    }
    if (command.is_wide)
        memory_.write(target, sum, body.name());
    else
        memory_.write(target, static_cast<uint32_t>(sum), body.name());
}

} // namespace tepui::virtual_gpu::adreno
