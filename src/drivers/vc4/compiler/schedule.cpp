// Schedules each block as a list, pairing operations and giving out registers as it goes.

#include "compiler/backend/scheduling.h"
#include "drivers/vc4/compiler/registers.h"

#include <algorithm>

namespace tepui::vc4 {

namespace {

using compiler::backend::Dependencies;

// What orders operations. The variables follow.
enum Resource : uint32_t {
    kFlags,
    kR4,
    kR5,
    kVpmReads,
    kVpmWrites,
    kTile,
    kRequests,
    kLookups,
    kVariables = kLookups + 2
};

constexpr unsigned kScoreboardDelay = 2;
// With fewer registers than this to spare, new variables start only in the order of the program.
constexpr unsigned kSpareRegisters = 12;
constexpr uint32_t kMostCyclesPerOp = 8;

class DependencyFinder {
public:
    explicit DependencyFinder(std::span<const Op> ops) : found(ops.size()) {
        for (; node_ < ops.size(); ++node_) {
            add_reads(ops[node_]);
            add_writes(ops[node_]);
        }
    }

    Dependencies found;

private:
    void add_reads(const Op& op) {
        for (const Operand& source : op.sources) {
            if (source.is_variable())
                found.read(node_, kVariables + source.index);
            if (source.is(Mux::R4) || source.is(Mux::R5))
                found.read(node_, source.is(Mux::R4) ? kR4 : kR5);
        }
        if (op.condition != Condition::Always)
            found.read(node_, kFlags);
        // Two lookups fit in the FIFO, so each waits for the load of the one before the last.
        if (op.signal == Signal::LoadTexel)
            found.read(node_, kLookups + loads_++ % 2);
    }

    void add_writes(const Op& op) {
        const auto write = [&](bool does, uint32_t resource, uint32_t latency = 1) {
            if (does)
                found.write(node_, resource, latency);
        };
        const auto sets_up = [&](File file) { return op.target == port(Write::VpmReadOrWriteSetup, file); };
        write(op.target.is_variable(), kVariables + op.target.index);
        write(op.sets_flags, kFlags);
        write(op.writes_r4(), kR4, is_sfu(op.port()) ? 1 + kSfuDelay : 1);
        write(op.sources[0] == port(Read::Varying), kR5);
        write(op.sources[0] == port(Read::Vpm) || sets_up(File::A), kVpmReads);
        write(op.target == port(Write::Vpm) || sets_up(File::B), kVpmWrites);
        write(is_tile(op.port()) || op.signal == Signal::LoadColor, kTile);
        write(is_texture(op.port()), kRequests);
        write(is_texture(op.port()), kLookups + loads_ % 2);
    }

    uint32_t node_ = 0, loads_ = 0;
};

bool may_read_uniform(const Op& op) {
    return op.parameter || op.sources[0].is_uniform() || op.sources[1].is_uniform();
}

class Scheduler {
public:
    Scheduler(const Code& code, uint32_t window) : code_(code), window_(window), registers_(code) {}

    std::optional<Binary> run() {
        std::vector<size_t> starts;
        for (uint32_t index = 0; index < code_.blocks.size(); ++index) {
            const Block& block = code_.blocks[index];
            starts.push_back(bundles_.size());
            if (index > 0 && std::ranges::any_of(block.ops, may_read_uniform))
                reset_uniforms();
            if (!schedule_block(block))
                return std::nullopt;
            registers_.end_block(index);
            if (block.loop_start)
                branch_back(starts[*block.loop_start]);
        }
        return finish();
    }

private:
    // An operand that has been moved to r3, for the operation that could not reach it.
    struct Detour {
        uint32_t node;
        Operand operand;
        uint32_t ready_at;
    };

    // The kernel wants a block to point the stream at its own uniforms, by adding their offset to the address
    // that it puts in front of them.
    void reset_uniforms() {
        const auto earlier =
            std::ranges::count_if(bundles_, [](const Bundle& bundle) { return bool(bundle.uniform); });
        Instruction load;
        load.signal = Signal::LoadImmediate;
        load.add_condition = Condition::Always;
        load.add_target = address(Write::R3);
        load.immediate = (earlier + 1) * sizeof(uint32_t);
        const Op sum = {.add = AddOp::Add,
                        .target = port(Write::UniformsAddress, File::A),
                        .sources = {accumulator(Mux::R3), uniform(UniformKind::StreamAddress)}};
        bundles_.insert(bundles_.end(), {{load}, *combine({&sum, 1})});
        uniforms_from_ = bundles_.size() + kUniformsAddressDelay;
        ends_with_loop_ = false;
    }

    void branch_back(size_t target) {
        const size_t branch = bundles_.size();
        bundles_.resize(branch + 1 + kBranchDelay);
        bundles_[branch].instruction.signal = Signal::Branch;
        bundles_[branch].instruction.branch = {
            static_cast<int32_t>((target - bundles_.size()) * sizeof(uint64_t)), BranchCondition::AnyZero};
        ends_with_loop_ = true;
    }

    bool schedule_block(const Block& block) {
        const auto start = static_cast<uint32_t>(bundles_.size());
        ops_ = block.ops;
        is_placed_.assign(ops_.size(), false);
        first_waiting_ = 0;
        const uint32_t most_cycles = kMostCyclesPerOp * (ops_.size() + 1);
        return compiler::backend::schedule(
            DependencyFinder(ops_).found, {true, window_, most_cycles},
            [&](uint32_t node, uint32_t cycle) { return place(node, start + cycle); });
    }

    // Adds an operation on registers to the instruction at `time`, which is the last or a new one.
    bool add(const Op& op, uint32_t time) {
        if (time >= bundles_.size())
            open_.clear();
        open_.push_back(op);
        const std::optional<Bundle> bundle = combine(open_);
        if (!bundle || (bundle->uniform && time < uniforms_from_) ||
            (bundle->instruction.uses_tile() && time < kScoreboardDelay)) {
            open_.pop_back();
            return false;
        }
        bundles_.resize(time + 1);
        bundles_[time] = *bundle;
        return true;
    }

    void start_detour(uint32_t node, const Op& on_registers, uint32_t time) {
        const Op& op = ops_[node];
        const unsigned which = op.sources[1].is_variable() && op.sources[1].unpack == Unpack::None;
        const Operand source = on_registers.sources[which];
        if (!detour_ && add({AddOp::Or, MulOp::V8min, port(Write::R3), {source, source}}, time))
            detour_ = {node, op.sources[which], time + (op.rotation ? 2 : 1)};
    }

    bool place(uint32_t node, uint32_t time) {
        const Op& op = ops_[node];
        const bool has_detour = detour_ && detour_->node == node;
        const bool is_crowded = registers_.in_use() + kSpareRegisters > Registers::kCount;
        if ((has_detour && time < detour_->ready_at) ||
            (is_crowded && node != first_waiting_ && !has_detour && registers_.needs_register(op)))
            return false;
        Op on_registers = op;
        for (Operand& source : on_registers.sources) {
            if (!registers_.is_readable(source, time))
                return false;
            source =
                has_detour && source == detour_->operand ? accumulator(Mux::R3) : registers_.source(source);
        }
        for (const Operand& target : registers_.targets(op)) {
            on_registers.target = target;
            if (!has_detour && (op.rotation || !combine({&on_registers, 1}))) {
                start_detour(node, on_registers, time);
                return false;
            }
            if (add(on_registers, time)) {
                note_placed(node, target, time);
                return true;
            }
        }
        return false;
    }

    void note_placed(uint32_t node, const Operand& target, uint32_t time) {
        registers_.place(ops_[node], target, time);
        most_registers_ = std::max(most_registers_, registers_.in_use());
        if (detour_ && detour_->node == node)
            detour_.reset();
        is_placed_[node] = true;
        while (first_waiting_ < ops_.size() && is_placed_[first_waiting_])
            ++first_waiting_;
    }

    Binary finish() {
        bundles_.resize(bundles_.size() + 1 + kEndDelay);
        bundles_[bundles_.size() - 1 - kEndDelay].instruction.signal = Signal::End;
        if (std::ranges::any_of(bundles_, &Instruction::uses_tile, &Bundle::instruction))
            bundles_.back().instruction.signal = Signal::UnlockScoreboard;
        Binary binary = {.registers = most_registers_};
        for (const Bundle& bundle : bundles_) {
            binary.code.push_back(bundle.instruction.encode());
            if (bundle.uniform)
                binary.uniforms.push_back(*bundle.uniform);
        }
        // A loop's next iteration finds the address after the loop's last uniform.
        if (ends_with_loop_)
            binary.uniforms.push_back({UniformKind::StreamAddress});
        return binary;
    }

    const Code& code_;
    uint32_t window_;
    Registers registers_;
    std::vector<Bundle> bundles_;
    std::vector<Op> open_; // those of the last bundle
    std::span<const Op> ops_;
    std::vector<bool> is_placed_;
    uint32_t first_waiting_ = 0, uniforms_from_ = 0;
    std::optional<Detour> detour_;
    unsigned most_registers_ = 0;
    bool ends_with_loop_ = false;
};

} // namespace

std::optional<Binary> schedule(const Code& code, uint32_t window) {
    return Scheduler(code, window).run();
}

} // namespace tepui::vc4
