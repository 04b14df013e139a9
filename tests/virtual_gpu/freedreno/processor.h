#pragma once

#include "virtual_gpu/freedreno/engine.h"

// The command processor.
namespace tepui::virtual_gpu::adreno {

using Words = std::span<const uint32_t>;

// The kernel's ring calls a submit's buffers, which may call one more level.
constexpr unsigned kDeepestCall = 2;

// The words of a command that have yet to be read.
class Body {
public:
    Body(Usage& usage, Opcode opcode, Words words) : usage_(usage), opcode_(opcode), words_(words) {}

    Words take(size_t count) {
        if (count > words_.size())
            fault("%s has too few words", name());
        const Words taken = words_.first(count);
        words_ = words_.subspan(count);
        return taken;
    }
    template <typename Record>
    Record take() {
        return usage_.decode<Record>(take(Record::kBits / 32).data());
    }
    uint32_t word() { return take(1)[0]; }
    uint64_t address() { return unpack<Address>(take(2).data()).value; }
    Words rest() { return take(words_.size()); }
    bool is_empty() const { return words_.empty(); }
    const char* name() const { return enumerator_name(kOpcodeNames, static_cast<uint32_t>(opcode_)); }

private:
    Usage& usage_;
    const Opcode opcode_;
    Words words_;
};

class Processor {
public:
    explicit Processor(Engine& engine) : engine_(engine), memory_(engine.memory), usage_(engine.chip.usage) {}

    void run(CallCommand buffer, unsigned depth);

private:
    // Returns how many of the following words to skip.
    uint32_t execute(Opcode opcode, Body& body, unsigned depth);
    void move_data(Opcode opcode, Body& body);
    void add_memory(Body& body);
    bool poll(const Poll& test) const;
    bool may_run() const { return !is_predicated_ || !is_predicated_locally_ || predicate_passes_; }
    uint32_t skipped_by(const RunIfCommand& command) const;
    void set_mode(Mode mode);
    void set_group(const StateGroup& group);
    void run_groups();
    void load_state(Body& body);
    void signal(Body& body);
    void draw_one(const DrawCall& call);
    void draw_directly(Body& body);
    void draw_indirectly(Body& body);
    void draw_captured(Body& body);

    Engine& engine_;
    const Memory& memory_;
    Usage& usage_;
    std::array<StateGroup, 32> groups_{};
    uint32_t dirty_groups_ = 0;
    std::array<std::optional<bool>, 32> flags_;
    bool is_in_gmem_ = false;
    bool runs_groups_at_once_ = false;
    bool is_predicated_ = false, is_predicated_locally_ = true, predicate_passes_ = true;
};

} // namespace tepui::virtual_gpu::adreno
