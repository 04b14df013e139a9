// A thread's flow of control, and its messages.

#include "virtual_gpu/intel/thread.h"

#include "util/bits.h"

namespace tepui::intel::model {

namespace {

constexpr uint64_t kMostSteps = 1 << 27;
constexpr unsigned kFlagBits = 16, kLongestMessage = 31, kMostConstantRegisters = 64;
constexpr uint32_t kSurfaceAlignment = 64, kBindlessShift = 12;
constexpr uint32_t kAbsoluteConstants = 1 << 4; // in DebugMode2

} // namespace

uint32_t Request::word(size_t index) const {
    if (index >= payload.size())
        fault("a message is too short");
    return payload[index];
}

void Request::respond(size_t index, uint32_t value) const {
    if (index >= response.size())
        fault("a message's response is too short");
    response[index] = value;
}

void Environment::send(const Request& request) {
    fault("this stage cannot send to unit %u", static_cast<uint32_t>(request.unit));
}

const Surface& Environment::surface(uint32_t index, uint32_t extension) {
    const BaseAddresses& bases = machine.context.bases;
    const bool is_bindless = SpecialSurface{index} == SpecialSurface::Bindless;
    const uint64_t key = is_bindless ? uint64_t{extension >> kBindlessShift} << 8 | index : index;
    if (const auto found = surfaces_.find(key); found != surfaces_.end())
        return found->second;
    uint64_t address = bases.bindless + (extension >> kBindlessShift) * kSurfaceAlignment;
    if (is_bindless) {
        machine.usage.note("Bindless surface");
    } else {
        const uint64_t table = bases.surfaces + (stage_ ? machine.get<Bindings>(*stage_).table : bindings);
        address = bases.surfaces + machine.memory.read<uint32_t>(
                                       (table + index * sizeof(uint32_t)) & kAddressMask, "a binding table");
    }
    if (address % kSurfaceAlignment)
        fault("a surface state is not aligned");
    return surfaces_.try_emplace(key, machine, machine.read<SurfaceState>(address)).first->second;
}

void Environment::bind(Stage stage, uint64_t scratch_offset, uint32_t log2_scratch) {
    stage_ = stage;
    scratch = scratch_offset;
    scratch_size = log2_scratch;
    const bool has_samplers =
        machine.context.packets.contains(kSamplersStageNames[static_cast<size_t>(stage)].value);
    samplers = has_samplers ? machine.get<Samplers>(stage).table : kPoison & ~(kRegisterBytes - 1);
    const Constants pushed = machine.context.constants[static_cast<size_t>(stage)].value_or(Constants{});
    const uint64_t base =
        machine.reg(Register::DebugMode2) & kAbsoluteConstants ? 0 : machine.context.bases.dynamic;
    const std::pair<uint64_t, uint32_t> ranges[] = {{base + pushed.address0, pushed.length0},
                                                    {pushed.address1, pushed.length1},
                                                    {pushed.address2, pushed.length2},
                                                    {pushed.address3, pushed.length3}};
    for (const auto& [address, length] : ranges) {
        for (unsigned word = 0; word < length * kRegisterWords; ++word)
            constants.push_back(machine.memory.read<uint32_t>(
                (address + word * sizeof(uint32_t)) & kAddressMask, "pushed constants"));
    }
    const size_t bytes = constants.size() * sizeof(uint32_t);
    if (bytes &&
        (bytes > kMostConstantRegisters * kRegisterBytes || bytes > machine.get<ConstantSpace>(stage).bytes))
        fault("a stage's constants exceed their space");
}

Thread::Thread(Environment& environment, const Program& program, uint32_t mask, unsigned number)
    : dispatch_mask(mask), environment_(environment), program_(program), active_(mask), vector_mask_(mask) {
    registers_.fill(kPoison);
    std::fill_n(registers_.begin(), kRegisterWords, 0);
    registers_[kSamplersWord] = environment.samplers | environment.scratch_size;
    registers_[kBindingsWord] = environment.bindings;
    registers_[kScratchWord] = environment.scratch + number * (kSmallestScratch << environment.scratch_size);
}

uint32_t* Thread::payload(unsigned first, unsigned count) {
    if (first + count > kRegisterCount)
        fault("a payload or a message runs past the last register");
    return registers_.data() + first * kRegisterWords;
}

unsigned Thread::add_constants(unsigned first) {
    const unsigned count = environment_.constants.size() / kRegisterWords;
    std::ranges::copy(environment_.constants, payload(first, count));
    return first + count;
}

uint32_t Thread::passing_lanes(const Step& step) const {
    if (step.predicate == Predicate::None)
        return ~0u;
    auto bits = static_cast<uint32_t>(flags_ >> step.flag * kFlagBits);
    const auto code = static_cast<unsigned>(step.predicate);
    const bool wants_all = code % 2;
    if (step.predicate == Predicate::AnyVertical || step.predicate == Predicate::AllVertical) {
        const auto other = static_cast<uint32_t>(flags_ >> (step.flag ^ 2) * kFlagBits);
        bits = wants_all ? bits & other : bits | other;
    } else if (step.predicate != Predicate::Lane) {
        const unsigned width = 1 << (code / 2 - 1);
        for (uint64_t group = low_bits(width); static_cast<uint32_t>(group); group <<= width)
            bits = (wants_all ? (bits & group) == group : (bits & group) != 0) ? bits | group : bits & ~group;
    }
    return (step.inverts ? ~bits : bits) >> step.first_lane;
}

// Lanes that leave wait at an instruction, and join in again when the thread gets there.
void Thread::jump(const Step& step, uint32_t taken) {
    const auto leave = [&](uint32_t lanes, uint32_t place) {
        if (lanes)
            waiting_.emplace_back(place, lanes);
        active_ &= ~lanes;
    };
    switch (step.opcode) {
    case Opcode::If: leave(active_ & ~taken, step.skip_to); break;
    case Opcode::Else: leave(active_, step.skip_to); break;
    case Opcode::Break: leave(taken, step.rejoin_at + 1); break;
    case Opcode::Cont:
    case Opcode::Halt: leave(taken, step.rejoin_at); break;
    case Opcode::While:
        leave(active_ & ~taken, next_);
        next_ = active_ ? step.skip_to : next_;
        return;
    default: break;
    }
    if (!active_ &&
        std::ranges::find(waiting_, next_, &std::pair<uint32_t, uint32_t>::first) == waiting_.end())
        next_ = step.skip_to;
}

void Thread::send(const Step& step, uint32_t mask) {
    const auto address_dword = [&](unsigned index) {
        return addresses_[2 * index] | uint32_t{addresses_[2 * index + 1]} << 16;
    };
    const Message& message = step.message;
    const auto lengths =
        from_word<Lengths>(message.descriptor_is_indirect ? address_dword(0) : message.descriptor);
    const uint32_t extension =
        message.extension_dword ? address_dword(*message.extension_dword) : message.extension;
    const unsigned second_length = extension >> Message::kLengthShift & Message::kLengthMask;
    std::array<uint32_t, kLongestMessage * kRegisterWords> joined;
    uint32_t* end = std::copy_n(payload(step.sources[0].number, lengths.message),
                                lengths.message * kRegisterWords, joined.data());
    end = std::copy_n(payload(step.sources[1].number, second_length), second_length * kRegisterWords, end);
    const size_t header_words = !lengths.has_header                 ? 0
                                : message.unit == Unit::RenderCache ? 2 * kRegisterWords
                                                                    : kRegisterWords;
    if (!lengths.message || joined.data() + header_words > end || (message.ends_thread && lengths.response))
        fault("a message has impossible lengths");
    std::array<uint32_t, kLongestMessage * kRegisterWords> discarded;
    uint32_t* response =
        step.target.file == File::General ? payload(step.target.number, lengths.response) : discarded.data();
    const Request request{message.unit,
                          lengths,
                          extension,
                          step.lanes,
                          step.first_lane,
                          mask,
                          {joined.data(), header_words},
                          {joined.data() + header_words, end},
                          {response, lengths.response * kRegisterWords}};
    switch (message.unit) {
    case Unit::Sampler: return mask ? sample(environment_, request) : void();
    case Unit::ConstantCache:
    case Unit::Data0:
    case Unit::Data1: return mask ? access_data(environment_, request) : void();
    default: return environment_.send(request);
    }
}

bool Thread::run() {
    for (uint64_t count = 0; count < kMostSteps; ++count) {
        if (!waiting_.empty())
            std::erase_if(waiting_, [&](const auto& entry) {
                return entry.first == next_ && (active_ |= entry.second);
            });
        const Step& step = program_.steps[next_++];
        const auto own = static_cast<uint32_t>(low_bits(step.lanes));
        uint32_t mask = step.ignores_mask ? own : active_ >> step.first_lane & own;
        if (step.opcode != Opcode::Sel)
            mask &= passing_lanes(step);
        if (is_jump(step.opcode))
            jump(step, mask << step.first_lane & active_);
        else if (is_send(step.opcode))
            send(step, mask);
        else if (step.opcode == Opcode::Wait)
            return false;
        else if (mask && step.opcode != Opcode::Nop)
            calculate(step, mask);
        if (step.message.ends_thread && !waiting_.empty())
            fault("a thread ends while a jump has left lanes behind");
        if (step.message.ends_thread)
            return true;
    }
    fault("a shader never ends");
}

} // namespace tepui::intel::model
