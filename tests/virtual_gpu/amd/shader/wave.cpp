#include "virtual_gpu/amd/shader/wave.h"

#include <numbers>

namespace tepui::amd {

namespace {

constexpr unsigned kZero = 128, kLastPositive = 192, kLastNegative = 208, kFirstFloat = 240, kScc = 253;
constexpr unsigned kMaxVectors = 256;

} // namespace

std::optional<double> inline_float(unsigned operand) {
    constexpr double kFloats[] = {0.5, -0.5, 1, -1, 2, -2, 4, -4, std::numbers::inv_pi / 2};
    return operand - kFirstFloat < std::size(kFloats) ? std::optional(kFloats[operand - kFirstFloat])
                                                      : std::nullopt;
}

Wave::Wave(const virtual_gpu::Memory& job_memory, virtual_gpu::Usage& job_usage, Stage& launcher,
           unsigned lanes, const ShaderResources1& resources)
    : memory(job_memory), usage(job_usage), stage(launcher), lane_count(lanes),
      flushes_denormals(resources.denormals_32 == 0),
      vectors_(std::min(resources.vgpr_blocks * (lanes == kMaxLanes ? 4 : 8), kMaxVectors)) {}

void Wave::start(uint64_t address, uint64_t enabled) {
    scalars_.fill(virtual_gpu::kPoison);
    for (Lanes& lanes : vectors_)
        lanes.fill(virtual_gpu::kPoison);
    pending_scalars_.fill({});
    pending_vectors_.assign(vectors_.size(), {});
    issued_ = finished_ = {};
    set_scalar64(kExec, enabled);
    next = address;
    state = State::Running;
}

uint32_t Wave::scalar(unsigned operand, uint32_t literal) const {
    if (operand < kScalarCount) {
        if (is_pending(pending_scalars_[operand]))
            fault("s%u is read before a wait for its load", operand);
        return operand == kNull ? 0 : scalars_[operand];
    }
    if (operand <= kLastNegative)
        return operand <= kLastPositive ? operand - kZero : kLastPositive - operand;
    if (const std::optional<double> value = inline_float(operand))
        return std::bit_cast<uint32_t>(static_cast<float>(*value));
    if (operand != kLiteral && operand != kScc)
        fault("operand %u is unknown", operand);
    return operand == kScc ? scc : literal;
}

uint64_t Wave::scalar64(unsigned operand, uint32_t literal) const {
    if (operand < kScalarCount && operand != kNull)
        return join(scalar(operand), scalar(operand + 1));
    if (const std::optional<double> value = inline_float(operand))
        return std::bit_cast<uint64_t>(*value);
    return operand == kLiteral ? literal : sign_extend(scalar(operand), 32);
}

// Loads of one counter may follow each other into a register.
void Wave::mark(Pending& pending, Counter counter, char file, unsigned number) {
    if (is_pending(pending) && pending.counter != counter)
        fault("%c%u is written before a wait for its load", file, number);
    pending = {counter, issued_[static_cast<unsigned>(counter)]};
}

void Wave::set_scalar(unsigned number, uint32_t value, Counter counter) {
    if (number >= kScalarCount)
        fault("there is no register s%u", number);
    mark(pending_scalars_[number], counter, 's', number);
    scalars_[number] = value;
}

void Wave::set_scalar64(unsigned number, uint64_t value) {
    if (number == kNull)
        return;
    set_scalar(number, low_word(value));
    set_scalar(number + 1, high_word(value));
}

void Wave::set_mask(unsigned number, uint64_t value) {
    if (lane_count == kMaxLanes)
        set_scalar64(number, value);
    else
        set_scalar(number, low_word(value));
}

const Lanes& Wave::vector(unsigned number) const {
    if (number >= vectors_.size())
        fault("v%u is past the %zu registers of the shader", number, vectors_.size());
    if (is_pending(pending_vectors_[number]))
        fault("v%u is read before a wait for its load", number);
    return vectors_[number];
}

Lanes& Wave::target(unsigned number, Counter counter) {
    if (number >= vectors_.size())
        fault("v%u is past the %zu registers of the shader", number, vectors_.size());
    mark(pending_vectors_[number], counter, 'v', number);
    return vectors_[number];
}

void Wave::wait(Counter counter, unsigned most_left) {
    const auto index = static_cast<unsigned>(counter);
    if (issued_[index] > most_left && (counter != Counter::Scalar || most_left == 0))
        finished_[index] = std::max(finished_[index], issued_[index] - most_left);
}

} // namespace tepui::amd
